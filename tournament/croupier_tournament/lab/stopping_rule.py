"""A duel's sequential test: the verdict so far, and the size of the next batch of deals."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np

from croupier_tournament.lab.intervals import ScoreSample
from croupier_tournament.standings.ratings import Floats

FIRST_BATCH = 50
LARGEST_BATCH = 10_000


class LeadEstimate(NamedTuple):
    """A 95% confidence interval for the lead: the first bot's result minus the second's.

    Every verdict follows from the interval, so a verdict is wrong only if the interval misses the
    true lead.
    """

    deals: int
    low: float
    high: float
    margin: float
    """A lead smaller than this is of no interest."""

    @classmethod
    def of(
        cls,
        leads: Sequence[float] | Floats,
        margin: float,
        *,
        planned: bool = False,
        width: float = 1,
    ) -> Self:
        """Estimate the mean lead from each deal's lead, which is from `-width` to `width`.

        Set `planned` only if the number of deals was fixed beforehand.
        """
        low, high = ScoreSample((1 + np.asarray(leads) / width) / 2).interval(planned=planned)
        return cls(len(leads), width * (2 * low - 1), width * (2 * high - 1), margin)

    @property
    def verdict(self) -> Literal["first", "second", "even", "undecided"]:
        if self.low > 0:
            return "first"
        if self.high < 0:
            return "second"
        return "even" if max(-self.low, self.high) < self.margin else "undecided"

    def next_batch(self) -> int:
        """Estimate how many more deals are needed for a verdict.

        The estimate assumes that the interval narrows with the square root of the number of deals.
        Every batch relaunches the bots, so batches grow geometrically: each is from half to twice
        the deals played so far, but at least `FIRST_BATCH` and at most `LARGEST_BATCH`.
        """
        lead, half_width = abs(self.high + self.low) / 2, (self.high - self.low) / 2
        needed = self.deals * (half_width / max(lead, self.margin - lead)) ** 2
        batch = min(max(needed - self.deals, self.deals / 2), 2 * self.deals, LARGEST_BATCH)
        return max(round(batch), FIRST_BATCH)
