"""The turns that are waiting to be put to one bot."""

import heapq
from typing import TypeAlias

from croupier.match.loop import Match
from croupier.match.turn import Turn

PendingTurn: TypeAlias = tuple[Match, Turn]


class TurnQueue:
    """A priority queue of turns, lowest match number first. It holds one turn for each match."""

    def __init__(self) -> None:
        self._numbers: list[int] = []  # A heap.
        self._turns: dict[int, PendingTurn] = {}

    def __len__(self) -> int:
        return len(self._turns)

    def add(self, match: Match, turn: Turn) -> None:
        """Add a turn. A restarted match replaces the cancelled one that has the same number."""
        if not match.void:
            self._turns[match.number] = match, turn
            heapq.heappush(self._numbers, match.number)

    def take(self) -> PendingTurn | None:
        """Remove and return the next turn, or None. The turns of void matches are skipped."""
        while self._numbers:
            pending = self._turns.pop(heapq.heappop(self._numbers), None)
            if pending and not pending[0].void:
                return pending
        return None
