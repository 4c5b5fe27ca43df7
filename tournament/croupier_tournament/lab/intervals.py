"""Intervals for the mean of scores from 0 to 1, found by betting against each mean in turn.

A gambler who doubts that the mean is `m` stakes a fixed part of their wealth on each score being
above it. If `m` is right the bet is fair, so the chance that they ever multiply their wealth by 40
is at most 1 in 40, however long they play and whenever they stop (Ville's inequality). The same
holds for a purse that is shared among many stakes. The interval is the means that nobody has got
rich by doubting, from above or from below.

No variance is estimated and no distribution is assumed, so scores that are all alike, or of any
value at all, need no special case.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from croupier_tournament.standings.ratings import Z95, Floats

Interval: TypeAlias = tuple[float, float]

ERROR = 0.05
"""The chance that an interval misses the mean: half on either side."""

_PURSE = 0.95 * 0.6 ** np.arange(10)
_EVERY_STAKE = np.geomspace(0.999, 1e-4, 150)
_FEWEST_FOR_WILKS = 30


class ScoreSample:
    """Independent scores with one mean.

    A score with its luck taken out can stray below 0. Any stake that it would bankrupt is dropped.
    """

    def __init__(self, scores: Sequence[float] | Floats) -> None:
        # Rounding moves the mean by far less than any interval's width, and bounds the work.
        self._scores, self._counts = np.unique(np.round(scores, 4), return_counts=True)

    def interval(self, *, planned: bool) -> Interval:
        """Return a 95% interval for the mean.

        It holds at any stopping time, unless the number of scores was `planned`. Then it is the
        narrower likelihood-ratio interval, in which the best stake in hindsight stands for all.
        """
        rules_out = _by_purse
        if planned and self._counts.sum() >= _FEWEST_FOR_WILKS:
            rules_out = _by_best_stake
        low = _highest(lambda mean: rules_out(self._scores, self._counts, mean))
        high = 1 - _highest(lambda mean: rules_out(1 - self._scores, self._counts, mean))
        return low, high


def log_wealth(scores: Floats, counts: Any, mean: float, stakes: Floats) -> Floats:
    """Return what each stake makes of 1 by betting that the scores beat `mean`, as a logarithm."""
    growth = 1 + np.outer(stakes, scores / mean - 1)
    with np.errstate(divide="ignore"):
        logs: Floats = (np.log(np.maximum(growth, 0)) * counts).sum(axis=1)
    return logs


def _by_purse(scores: Floats, counts: Any, mean: float) -> bool:
    total = np.logaddexp.reduce(log_wealth(scores, counts, mean, _PURSE))
    return bool(total >= math.log(len(_PURSE) * 2 / ERROR))


def _by_best_stake(scores: Floats, counts: Any, mean: float) -> bool:
    return bool(log_wealth(scores, counts, mean, _EVERY_STAKE).max() >= Z95**2 / 2)


def _highest(is_ruled_out: Callable[[float], bool]) -> float:
    low, high = 0.0, 1.0
    for _ in range(20):
        middle = (low + high) / 2
        low, high = (middle, high) if is_ruled_out(middle) else (low, middle)
    return low
