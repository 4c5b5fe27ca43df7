"""The turns that are waiting to be put to one bot."""

import heapq
from typing import TypeAlias

from croupier.match.loop import Match
from croupier.match.turn import Turn

PendingTurn: TypeAlias = tuple[Match, Turn]


class TurnQueue:
    """Gives the earliest match first. A match waits on one turn at a time."""

    def __init__(self) -> None:
        self._numbers: list[int] = []  # A heap.
        self._questions: dict[int, PendingTurn] = {}

    def __len__(self) -> int:
        return len(self._questions)

    def add(self, match: Match, turn: Turn) -> None:
        """Add a turn. A match that was dealt afresh takes the place of the one called off."""
        if not match.void:
            self._questions[match.number] = match, turn
            heapq.heappush(self._numbers, match.number)

    def take(self) -> PendingTurn | None:
        """Remove and return the next turn, passing over those of matches that were called off."""
        while self._numbers:
            question = self._questions.pop(heapq.heappop(self._numbers), None)
            if question and not question[0].void:
                return question
        return None
