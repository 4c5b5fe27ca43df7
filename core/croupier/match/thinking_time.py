"""How long a bot that is on the clock takes."""

from dataclasses import dataclass


@dataclass
class ThinkingTime:
    """A bot's waiting time, as the host sees it."""

    decisions: int = 0
    seconds: float = 0.0
    longest: float = 0.0
    """The longest wait for an answer. In a batch, one wait may cover several decisions."""

    def add(self, decisions: int, seconds: float) -> None:
        """Count one message of answers."""
        self.decisions += decisions
        self.seconds += seconds
        self.longest = max(self.longest, seconds)
