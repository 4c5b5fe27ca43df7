"""Faults: the failures for which a bot loses a match and a random stand-in takes its seat."""

from collections.abc import Hashable
from enum import StrEnum
from typing import Generic, NamedTuple, Self, TypeVar

from croupier.v1 import game_pb2

FAULTS_IN_A_ROW = 10
"""This many consecutive faults suspend a bot in a league, and end its duel or its practice."""

Key = TypeVar("Key", bound=Hashable)


class Cause(StrEnum):
    """The kind of a fault."""

    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    DISCONNECTION = "disconnection"
    SUSPENSION = "suspension"


class Fault(NamedTuple):
    """A bot's failure in one match."""

    seat: int
    step: int
    """The number of the first step that the stand-in chose, or 0 if the bot was suspended."""
    cause: Cause
    detail: str

    def message(self) -> game_pb2.Fault:
        """Return the protobuf form."""
        cause = f"CAUSE_{self.cause.name}"
        return game_pb2.Fault(seat=self.seat, step=self.step, cause=cause, detail=self.detail)

    @classmethod
    def from_message(cls, message: game_pb2.Fault) -> Self:
        """Read the protobuf form."""
        cause = Cause(game_pb2.Cause.Name(message.cause).removeprefix("CAUSE_").lower())
        return cls(message.seat, message.step, cause, message.detail)


class FaultStreaks(Generic[Key]):
    """Counts each bot's consecutive matches with a fault. The caller chooses the key for a bot."""

    def __init__(self) -> None:
        self._lengths: dict[Key, int] = {}

    def note(self, bot: Key, *, faulted: bool) -> bool:
        """Count a bot's next match. If its streak reaches the limit, reset it and return True."""
        length = self._lengths.pop(bot, 0) + 1
        if faulted and length < FAULTS_IN_A_ROW:
            self._lengths[bot] = length
        return faulted and length == FAULTS_IN_A_ROW
