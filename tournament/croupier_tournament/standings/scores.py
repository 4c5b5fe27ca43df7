"""Mean scores and their confidence intervals, and what a fault scores.

The schedule fixes who meets whom, so the differences between a bot's rivals are no part of the
error of its mean. The variance is therefore that of a stratified sample, in which each seating is
a stratum and each deal is one cluster.
"""

import itertools
import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from croupier.replays.replay import Replay
from croupier.rules.result import side_win_shares
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.schedule.tables import Tables, number_distinct_rows
from croupier_tournament.standings.ratings import ELO, Estimates, Floats, Wins

ELO_A_DEVIATION = 1.702 * ELO
"""The gap in rating at which a bot's chance of winning is that of one normal standard deviation."""


class Bounds(NamedTuple):
    """The lowest and the highest score: those that the game declares, or else those seen."""

    low: float
    high: float

    @classmethod
    def of(cls, ruleset: RulesetInfo, scores: Floats) -> Self:
        """Find the bounds. `scores` should include the stand-ins', and may include NaN."""
        if declared := ruleset.scoring.score_range:
            return cls(*declared)
        if np.isnan(scores).all():
            return cls(0.0, 0.0)
        return cls(float(np.nanmin(scores)), float(np.nanmax(scores)))

    @property
    def width(self) -> float:
        return self.high - self.low

    def widened(self) -> "Bounds":
        """Allow for scores that have not been seen yet, by doubling the width about its middle."""
        margin = (self.width or max(abs(self.low), 1)) / 2
        return Bounds(self.low - margin, self.high + margin)

    def charge(self, scores: Floats, has_fault: NDArray[np.bool_]) -> Floats:
        """Give the lowest score to each side that faulted, or whose match ended without scores.

        That is never more than its stand-in scored, and the bot could have played at random itself.
        So a crash never pays.
        """
        return np.where(has_fault | np.isnan(scores), self.low, scores)


def side_scores(ruleset: RulesetInfo, replay: Replay) -> tuple[list[float], list[bool]]:
    """Return each side's score in a match, which is NaN if it has none, and whether it faulted."""
    faulted = {ruleset.side_of[fault.seat] for fault in replay.faults}
    scores = ruleset.mean_by_side(replay.scores or [math.nan] * ruleset.seats)
    return scores, [side in faulted for side in range(len(scores))]


def side_results(ruleset: RulesetInfo, replay: Replay) -> tuple[list[float], list[bool]]:
    """Return what each side is ranked by, and whether `Bounds.charge` must give it the lowest.

    A win share needs no charge, as the places have counted the faults.
    """
    if ruleset.rank_by == "score":
        return side_scores(ruleset, replay)
    return side_win_shares(ruleset, replay.places), [False] * len(ruleset.sides)


class MeanScores(NamedTuple):
    """Each bot's mean score, and how many matches it is over."""

    means: Estimates
    counts: Floats
    deviation: float
    """The standard deviation of all of the scores."""

    @classmethod
    def of(cls, wins: Wins, scores: Floats, bots: int, bounds: Bounds) -> Self:
        """Estimate the means of `scores`, which has the rows of `wins`. NaN is left out."""
        counts, sums = np.zeros((2, bots))
        for rows in wins.spans():
            seated, counted = wins.tables[rows].ravel(), ~np.isnan(scores[rows]).ravel()
            counts += np.bincount(seated, counted, bots)
            sums += np.bincount(seated, np.nan_to_num(scores[rows]).ravel(), bots)
        means = sums / np.maximum(counts, 1)
        products, matches, deals = np.zeros((bots, bots)), np.zeros(bots), np.zeros(bots)
        squares = float(counts @ (means - sums.sum() / max(counts.sum(), 1)) ** 2)
        for rows in wins.spans() if counts.any() else ():
            residuals = np.nan_to_num(scores[rows] - means[wins.tables[rows]])
            squares += float((residuals**2).sum())
            tables, by_deal, _ = wins.part(rows).by_deal(residuals)
            _add_products(products, tables, _within_seatings(tables, by_deal))
            matches += np.bincount(wins.tables[rows].ravel(), minlength=bots)
            deals += np.bincount(tables.ravel(), minlength=bots)
        # A few scores can agree by chance, and a rare one may not have occurred yet. So each bot's
        # total is given the variance of one more deal, at even odds between the two bounds.
        products += np.diag((matches / np.maximum(deals, 1) * bounds.width / 2) ** 2)
        covariance = products / np.outer(*[np.maximum(counts, 1)] * 2)
        return cls(Estimates(means, covariance), counts, math.sqrt(squares / max(counts.sum(), 1)))

    def as_ratings(self) -> Estimates:
        """Put the means on the Elo scale, by the chance that one bot's score beats another's.

        The two scores are taken to be independent and normal, with the deviation of all scores.
        """
        scale = ELO_A_DEVIATION / (math.sqrt(2) * self.deviation) if self.deviation else 0
        centred = self.means.values - np.average(self.means.values, weights=self.counts + 1e-9)
        return Estimates(scale * centred, scale**2 * self.means.covariance)


def _within_seatings(tables: Tables, residuals: Floats) -> Floats:
    """Centre each deal's residuals on those of its seating, with Bessel's correction.

    A seating with only one deal has no variance of its own, so its residuals are left as they are.
    That errs towards a wide interval.
    """
    seatings, _ = number_distinct_rows(tables)
    sizes = np.bincount(seatings)[seatings, None]
    sums = np.column_stack([np.bincount(seatings, column)[seatings] for column in residuals.T])
    centred = (residuals - sums / sizes) * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    return np.where(sizes > 1, centred, residuals)


def _add_products(products: Floats, tables: Tables, residuals: Floats) -> None:
    """Add the product of each two residuals of a deal to the cell of their two bots."""
    seated = tables.T.astype(np.intp)
    for a, b in itertools.product(range(len(seated)), repeat=2):
        cells = seated[a] * len(products) + seated[b]
        np.add.at(products.ravel(), cells, residuals[:, a] * residuals[:, b])
