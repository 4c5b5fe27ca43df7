"""Actions: what a seat picks from when it has a choice."""

from collections.abc import Iterable
from typing import Any, Self


class Action(str):
    """Something that a seat can choose: a kind, and any arguments, which are ints or strings.

    An Action is a `str` whose value is its label: the kind and the arguments, joined by spaces. It
    can therefore be compared with a plain string, as in `"hold" in turn.legal`.

    >>> bid = Action("bid", 3, 4)
    >>> bid.kind, bid.args
    ('bid', (3, 4))
    >>> bid == "bid 3 4"
    True
    """

    kind: str
    args: tuple[Any, ...]

    def __new__(cls, kind: str, *args: int | str) -> Self:
        action = super().__new__(cls, " ".join([kind, *map(str, args)]))
        action.kind = kind
        action.args = args
        return action

    @property
    def label(self) -> str:
        """The kind and the arguments with spaces between, as a plain string."""
        return str(self)

    def __getnewargs__(self) -> tuple[int | str, ...]:  # type: ignore[override]
        return (self.kind, *self.args)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def list_actions(actions: Iterable[Action]) -> str:
    """List actions for people. A kind with more than six shows only its first and its last."""
    kinds: dict[str, list[Action]] = {}
    for action in actions:
        kinds.setdefault(action.kind, []).append(action)
    return ", ".join(
        ", ".join(each) if len(each) <= 6 else f"{each[0]} ... {each[-1]}"
        for each in kinds.values()
    )
