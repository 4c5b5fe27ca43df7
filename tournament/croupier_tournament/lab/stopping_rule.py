"""A duel's test: what a run of deals shows, and how many more to play before looking again."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np

from croupier_tournament.lab.intervals import ScoreSample
from croupier_tournament.standings.ratings import Floats

FIRST_BATCH = 50
_LARGEST_BATCH = 10_000


class LeadEstimate(NamedTuple):
    """A 95% interval for the first bot's win share less the second's, after some deals.

    Every verdict follows from the interval, and so is wrong only if the interval is.
    """

    deals: int
    low: float
    high: float
    margin: float
    """A lead smaller than this is of no interest."""

    @classmethod
    def of(cls, leads: Sequence[float] | Floats, margin: float, *, planned: bool = False) -> Self:
        """Weigh each deal's lead, from -1 to 1."""
        low, high = ScoreSample((1 + np.asarray(leads)) / 2).interval(planned=planned)
        return cls(len(leads), 2 * low - 1, 2 * high - 1, margin)

    @property
    def verdict(self) -> Literal["first", "second", "even", "undecided"]:
        if self.low > 0:
            return "first"
        if self.high < 0:
            return "second"
        return "even" if max(-self.low, self.high) < self.margin else "undecided"

    def next_batch(self) -> int:
        """Guess how many more deals a verdict needs. Each batch costs launches, so they grow."""
        lead, reach = abs(self.high + self.low) / 2, (self.high - self.low) / 2
        needed = self.deals * (reach / max(lead, self.margin - lead)) ** 2
        batch = min(max(needed - self.deals, self.deals / 2), 2 * self.deals, _LARGEST_BATCH)
        return max(round(batch), FIRST_BATCH)
