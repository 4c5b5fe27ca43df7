"""Statistics on how long a launched or remote bot takes to answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self


@dataclass
class ThinkingTime:
    """How many decisions a bot has made, and how long the host has waited for them."""

    decisions: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    """The longest wait for an answer. In a batch, one wait may cover several decisions."""
    lost_seconds: float = 0.0
    """The part of `seconds` that gave no answer: timeouts, crashes, and restarts after them."""

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """Combine the times of a bot's processes."""
        total = cls()
        for part in parts:
            total.decisions += part.decisions
            total.seconds += part.seconds
            total.longest = max(total.longest, part.longest)
            total.lost_seconds += part.lost_seconds
        return total

    def add(self, decisions: int, seconds: float) -> None:
        """Record one message that answered `decisions` turns after a wait of `seconds`."""
        self.decisions += decisions
        self.seconds += seconds
        self.longest = max(self.longest, seconds)

    def lose(self, seconds: float) -> None:
        """Record a wait that ended in a failure, or that a failure made necessary."""
        self.seconds += seconds
        self.lost_seconds += seconds
