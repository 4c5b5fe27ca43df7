"""What the check of a game can find, and the steps that show it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from croupier.rules.action import Action
from croupier.rules.waits import Faces
from croupier.text import spaced


class Check(StrEnum):
    """Which promise a game broke."""

    END = "end"
    RULES = "rules"
    VIEW = "view"
    RANDOMNESS = "randomness"
    REPEAT = "repeat"
    COPY = "copy"
    LEAK = "leak"


class ScriptedStep(NamedTuple):
    """A step to take. A leak is shown by two matches, and the second takes `instead`."""

    seat: int
    value: Faces | Action
    instead: Faces | Action | None = None

    def __str__(self) -> str:
        verb = "plays" if isinstance(self.value, str) else "rolls"
        other = "" if self.instead is None else f" (in the second match, {_words(self.instead)})"
        return f"seat {self.seat} {verb} {_words(self.value)}{other}"

    def as_json(self) -> dict[str, object]:
        """Give the step with the keys of a transcript."""
        key = "action" if isinstance(self.value, str) else "roll"
        step: dict[str, object] = {"seat": self.seat, key: self.value}
        return step if self.instead is None else step | {"instead": self.instead}


class DefectError(Exception):
    """A game failed a check after these moves."""

    def __init__(self, check: Check, reason: str, moves: Sequence[ScriptedStep]) -> None:
        super().__init__(reason)
        self.check = check
        self.reason = reason
        self.moves = tuple(moves)


def _words(value: Faces | Action) -> str:
    return value if isinstance(value, str) else spaced(value)
