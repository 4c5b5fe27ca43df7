"""The turns that are waiting to be put to one bot."""

import heapq
from collections.abc import Callable
from typing import TypeAlias

from croupier.match.loop import Match
from croupier.match.player import LATER
from croupier.match.turn import Turn

PendingTurn: TypeAlias = tuple[Match, Turn]


class TurnQueue:
    """A priority queue of turns, lowest match number first. It holds one turn for each match."""

    def __init__(self, wake: Callable[[], None]) -> None:
        """`wake` is called whenever a turn is added to an empty queue."""
        self._wake = wake
        self._numbers: list[int] = []  # A heap.
        self._turns: dict[int, PendingTurn] = {}

    def __len__(self) -> int:
        return len(self._turns)

    def add(self, match: Match, turn: Turn) -> object:
        """Add a turn, and return `LATER`, as a player does.

        A restarted match replaces the cancelled one that has the same number.
        """
        if not match.void:
            if not self._turns:
                self._wake()
            self._turns[match.number] = match, turn
            heapq.heappush(self._numbers, match.number)
        return LATER

    def take(self) -> PendingTurn | None:
        """Remove and return the next turn, or None. The turns of void matches are skipped."""
        while self._numbers:
            pending = self._turns.pop(heapq.heappop(self._numbers), None)
            if pending and not pending[0].void:
                return pending
        return None
