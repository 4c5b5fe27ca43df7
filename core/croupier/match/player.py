"""The interface between the match loop and whoever answers its turns."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, TypeAlias

from croupier.match.turn import Turn

if TYPE_CHECKING:
    from croupier.match.loop import Match

LATER = object()
"""What a player returns for a turn if it will call `Match.answer` or `Match.fail` later."""

Chooser: TypeAlias = Callable[[Turn], object]


class Player(Protocol):
    """Whoever answers for a bot."""

    def sit(self, match: Match, seat: int) -> Chooser:
        """Return the function that takes this seat's turns."""

    def leave(self, match: Match, seat: int) -> None:
        """Hear that the match is over."""
