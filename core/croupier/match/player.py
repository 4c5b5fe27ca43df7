"""The interface between the match loop and whoever answers its turns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Protocol, TypeAlias, runtime_checkable

from croupier.match.answers import Failure
from croupier.match.thinking_time import ThinkingTime
from croupier.match.turn import Turn

if TYPE_CHECKING:
    from croupier.match.loop import Match

LATER = object()
"""What a player returns for a turn if it will call `Match.answer` or `Match.fail` later."""

Chooser: TypeAlias = Callable[[Turn], object]


class Player(Protocol):
    """The object that answers turns for a bot or a person, in any number of matches."""

    def sit(self, match: Match, seat: int) -> Chooser:
        """Take a seat as a match begins, and return the function that answers its turns."""

    def leave(self, match: Match, seat: int) -> None:
        """Release a seat. This is called once for each of the player's seats when a match ends."""


@runtime_checkable
class TimedPlayer(Player, Protocol):
    """A player whose bot runs in another process, where it can time out, crash or disconnect."""

    @property
    def thinking(self) -> ThinkingTime:
        """How long the bot has taken so far."""

    @property
    def backlog(self) -> int:
        """How many matches are waiting for the bot."""

    @property
    def incidents(self) -> Iterable[Failure]:
        """The bot's failures for which no match has been blamed."""
