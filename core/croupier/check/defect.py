"""The defects that `croupier check game` can find, and the steps that reproduce them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from croupier.rules.action import Action
from croupier.rules.waits import Faces
from croupier.text import spaced


class Check(StrEnum):
    """The check that a game failed."""

    END = "end"
    RULES = "rules"
    VIEW = "view"
    RANDOMNESS = "randomness"
    REPEAT = "repeat"
    COPY = "copy"
    LEAK = "leak"
    SAMPLE = "sample"


class ScriptedStep(NamedTuple):
    """A step to take, whose `value` is its faces or its action.

    Showing a leak takes two matches. The second takes `instead`, if it is set, in place of `value`.
    """

    seat: int
    value: Faces | Action
    instead: Faces | Action | None = None

    def __str__(self) -> str:
        verb = "plays" if isinstance(self.value, str) else "rolls"
        other = (
            "" if self.instead is None else f" (in the second match, {_format_value(self.instead)})"
        )
        return f"seat {self.seat} {verb} {_format_value(self.value)}{other}"

    def as_json(self) -> dict[str, object]:
        """Return the step with the keys that a transcript uses."""
        key = "action" if isinstance(self.value, str) else "roll"
        step: dict[str, object] = {"seat": self.seat, key: self.value}
        return step if self.instead is None else step | {"instead": self.instead}


class DefectError(Exception):
    """A game failed a check. `steps` reproduces the failure from the start of a match."""

    def __init__(self, check: Check, reason: str, steps: Sequence[ScriptedStep]) -> None:
        super().__init__(reason)
        self.check = check
        self.reason = reason
        self.steps = tuple(steps)


def _format_value(value: Faces | Action) -> str:
    return value if isinstance(value, str) else spaced(value)
