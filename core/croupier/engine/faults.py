"""How a bot can lose its seat."""

from enum import StrEnum
from typing import NamedTuple, Self

from croupier.v1 import game_pb2


class Cause(StrEnum):
    """Why a bot lost its seat."""

    TIMEOUT = "timeout"
    ILLEGAL = "illegal"
    CRASH = "crash"
    DISCONNECTION = "disconnection"
    SUSPENSION = "suspension"


class Fault(NamedTuple):
    """A bot's failure in one match."""

    seat: int
    step: int
    """The first step that the stand-in chose, or 0 if the bot never sat down."""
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
