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
class RecallingPlayer(Player, Protocol):
    """A player whose bot may keep state during a match."""

    def recall(self, match: Match, turn: Turn) -> None:
        """Note a turn that the bot answered before the match was interrupted."""


@runtime_checkable
class TimedPlayer(RecallingPlayer, Protocol):
    """A player whose bot runs in another process, where it can time out, crash or disconnect."""

    before_sending: Callable[[Iterable[Match]], None]
    """Called before each message to the bot, with the unfinished matches that it will show."""

    @property
    def thinking(self) -> ThinkingTime:
        """How long the bot has taken so far."""

    @property
    def seconds_a_decision(self) -> float:
        """An estimate of how long the bot will take for its next decision."""

    @property
    def is_slow(self) -> bool:
        """Whether the bot has been seen to take more than an instant for a decision."""

    @property
    def seated(self) -> int:
        """How many unfinished matches the bot is in."""

    @property
    def concurrency(self) -> int:
        """How many turns the bot thinks about at once, and so how many matches it can keep up."""

    @property
    def incidents(self) -> Iterable[Failure]:
        """The bot's failures for which no match has been blamed, and that have not been taken."""

    def take_incidents(self, *, unsettled: bool) -> list[Failure]:
        """Remove and return the incidents that no unfinished match could yet explain, or all."""

    def take_thinking(self, *, unfinished: bool) -> ThinkingTime:
        """Return the time spent since the last call, in finished matches or else in all."""
