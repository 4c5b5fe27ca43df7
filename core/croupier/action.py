"""What a seat can do."""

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
