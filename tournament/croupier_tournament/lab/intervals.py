"""Confidence intervals for the mean of scores from 0 to 1.

The main method is a betting confidence sequence. To test a candidate mean `m`, a gambler stakes a
fixed fraction of their wealth on each score being above `m`. If `m` is the true mean, the bet is
fair and the wealth is a non-negative martingale. By Ville's inequality, the probability that it
ever grows 40-fold is then at most 1 in 40, however long play lasts and whenever it stops. The same
holds for the average wealth over several stakes, so a mixture of ten is used. The 95% interval is
the set of means that are rejected neither by betting above them nor by betting below them.

If the number of scores was fixed beforehand, the narrower empirical likelihood ratio interval is
used instead. That ratio equals the wealth from the best stake in hindsight, and its threshold comes
from Wilks' theorem, so its coverage is only approximate.

Neither method estimates a variance or assumes a distribution, so identical scores and fractional
scores need no special case.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from croupier_tournament.standings.ratings import Z95, Floats

Interval: TypeAlias = tuple[float, float]

ERROR_RATE = 0.05
"""The probability that an interval misses the true mean, split equally between its two ends."""

_MIXTURE_STAKES = 0.95 * 0.6 ** np.arange(10)
_STAKE_GRID = np.geomspace(0.999, 1e-4, 150)
_MIN_SCORES_FOR_WILKS = 30
_DISTINCT_SCORES = 12_000


class ScoreSample:
    """A sample of independent scores that have the same mean.

    A score from which luck has been subtracted can fall outside [0, 1]. A stake that such a score
    would bankrupt keeps a wealth of zero.
    """

    def __init__(self, scores: Sequence[float] | Floats) -> None:
        # Rounding limits the number of distinct scores, and so the work. It moves the mean by far
        # less than the width of any interval.
        values = np.asarray(scores, float)
        lowest, highest = (values.min(), values.max()) if len(values) else (0, 0)
        step = (highest - lowest) / _DISTINCT_SCORES or 1
        steps, self._counts = np.unique(np.round((values - lowest) / step), return_counts=True)
        self._scores = lowest + step * steps

    def interval(self, *, planned: bool) -> Interval:
        """Return a 95% confidence interval for the mean.

        Set `planned` only if the number of scores was fixed before any was seen. With 30 scores or
        more, the result is then the empirical likelihood ratio interval. Otherwise it comes from
        the confidence sequence, and is valid at any stopping time.
        """
        rejects = _mixture_rejects
        if planned and self._counts.sum() >= _MIN_SCORES_FOR_WILKS:
            rejects = _likelihood_ratio_rejects
        low = _highest_rejected(lambda mean: rejects(self._scores, self._counts, mean))
        high = 1 - _highest_rejected(lambda mean: rejects(1 - self._scores, self._counts, mean))
        return low, high


def log_wealth(scores: Floats, counts: Any, mean: float, stakes: Floats) -> Floats:
    """Return the log of each stake's growth in wealth from betting that scores exceed `mean`.

    `counts` gives the number of times that each of `scores` occurred.
    """
    growth = 1 + np.outer(stakes, scores / mean - 1)
    with np.errstate(divide="ignore"):
        logs: Floats = (np.log(np.maximum(growth, 0)) * counts).sum(axis=1)
    return logs


def _mixture_rejects(scores: Floats, counts: Any, mean: float) -> bool:
    """Test whether `mean` is too low, by Ville's inequality on the mixture's average wealth."""
    total = np.logaddexp.reduce(log_wealth(scores, counts, mean, _MIXTURE_STAKES))
    return bool(total >= math.log(len(_MIXTURE_STAKES) * 2 / ERROR_RATE))


def _likelihood_ratio_rejects(scores: Floats, counts: Any, mean: float) -> bool:
    """Test whether `mean` is too low, by the empirical likelihood ratio over a grid of stakes."""
    return bool(log_wealth(scores, counts, mean, _STAKE_GRID).max() >= Z95**2 / 2)


def _highest_rejected(is_rejected: Callable[[float], bool]) -> float:
    """Find the highest rejected mean from 0 to 1, by bisection."""
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if is_rejected(middle) else (low, middle)
    return low
