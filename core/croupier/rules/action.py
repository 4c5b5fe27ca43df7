"""What a seat can do."""

from collections.abc import Iterable
from typing import Any, Self


class Action(str):
    """A kind and its arguments, such as `Action("bid", 3, 4)`.

    An action is also the string of its label, so `action == "bid 3 4"` and `"hold" in turn.legal`
    mean what they say.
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
    """List actions briefly: a kind that has many gives only its first and its last."""
    kinds: dict[str, list[Action]] = {}
    for action in actions:
        kinds.setdefault(action.kind, []).append(action)
    return ", ".join(
        ", ".join(each) if len(each) <= 6 else f"{each[0]} ... {each[-1]}"
        for each in kinds.values()
    )
