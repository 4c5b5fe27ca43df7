"""Ratings and their confidence intervals, fitted to all of a ruleset's matches at once.

The model is Bradley-Terry, extended to more than two seats by Luce's choice rule: the chance that a
seat wins is proportional to exp(its bot's strength + the seat's advantage). Only first place
counts, and a shared first place is split.

The fit is the maximum a posteriori estimate under a weak normal prior, found by Newton's method.
Its covariance is a cluster-robust sandwich estimate, in which each deal is one cluster.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables, number_distinct_rows

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

ELO = 400 / math.log(10)
"""Elo points for each unit of log-odds."""
Z95 = NormalDist().inv_cdf(0.975)

# The prior is normal, with a standard deviation of 4 log-odds, or about 700 Elo. It keeps the
# rating of an unbeaten bot finite, and barely moves the others.
_PRIOR_PRECISION = 1 / 4**2
# A sandwich estimator gets its variance from the residuals, so it would be overconfident about a
# bot that has won two matches of two. Adding this for each bot gives each difference between two
# bots the score variance of one more match at even odds, which is 1/4.
_ONE_EVEN_MATCH = 1 / 8
_MATCHES_AT_ONCE = 50_000


class Wins(NamedTuple):
    """Each match's bots, the seats that came first, and its deal. The rows are sorted by deal.

    The matches of one deal have the same bots and the same dice. They are correlated, so they count
    as one sample.
    """

    tables: Tables
    firsts: Flags
    deals: NDArray[np.integer]

    @property
    def shares(self) -> Floats:
        """Each seat's share of the win. A match in which nobody came first has only zeros."""
        shares: Floats = self.firsts / np.maximum(self.firsts.sum(axis=1, keepdims=True), 1)
        return shares

    def spans(self) -> Iterator[slice]:
        """Divide the rows into batches that never split a deal, to keep float arrays small."""
        boundaries = np.searchsorted(self.deals, self.deals[::_MATCHES_AT_ONCE]).tolist()
        return itertools.starmap(slice, itertools.pairwise([*boundaries, len(self.deals)]))

    def part(self, rows: slice) -> "Wins":
        """Return some of the matches."""
        return Wins(self.tables[rows], self.firsts[rows], self.deals[rows])

    def parts(self) -> Iterator["Wins"]:
        """Yield the matches of each of the `spans`."""
        return map(self.part, self.spans())

    def by_deal(self, values: Floats) -> tuple[Tables, Floats, Floats]:
        """Sum a value for each seat of each match over the matches of each deal.

        Return three arrays with a row for each deal: its bots, the sum for each of those bots, and
        the sum for each seat.
        """
        starts = np.flatnonzero(np.diff(self.deals, prepend=-1))
        if len(starts) == len(self.deals):
            return self.tables, values, values
        order = self.tables.argsort(axis=1)
        bots = np.take_along_axis(self.tables[starts], order[starts], axis=1)
        own = np.take_along_axis(values, order, axis=1)
        return bots, np.add.reduceat(own, starts), np.add.reduceat(values, starts)


@dataclass(frozen=True)
class Estimates:
    """An estimate for each bot, such as its rating, and the covariance matrix of the estimates."""

    values: Floats
    covariance: Floats

    def interval(self, bot: int) -> tuple[float, float]:
        """Return the 95% confidence interval of a bot's estimate, by the normal approximation."""
        margin = Z95 * math.sqrt(max(self.covariance[bot, bot], 0))
        return float(self.values[bot] - margin), float(self.values[bot] + margin)

    def among(self, bots: Flags) -> "Estimates":
        """Return the estimates of only the bots that the mask selects."""
        return Estimates(self.values[bots], self.covariance[np.ix_(bots, bots)])

    def significantly_above(self) -> Flags:
        """Return a matrix whose cell [a, b] tells whether a is significantly better than b.

        Each pair gets a two-sided z-test, with a family-wise error rate of 5%. The correction
        covers every pair, and not only neighbours, because the order itself comes from the results.
        """
        variances, z = np.diag(self.covariance), bonferroni_z(len(self.values))
        gap_variances = np.maximum(variances[:, None] + variances - 2 * self.covariance, 0)
        return np.asarray(self.values[:, None] - self.values > z * np.sqrt(gap_variances) + 1e-9)


def bonferroni_z(bots: int) -> float:
    """Return the critical z of a two-sided 5% test, Bonferroni-corrected for all pairs of bots."""
    return NormalDist().inv_cdf(1 - 0.025 / max(math.comb(bots, 2), 1))


def fit_ratings(wins: Wins, centre_on: Flags) -> Estimates:
    """Fit ratings on the Elo scale, whose mean over the bots in `centre_on` is 0.

    In the sandwich covariance, the bread is the inverse of the information matrix, centred and
    scaled like the ratings. The meat is the sum of the outer products of each deal's score vector
    (its wins less its expected wins), with a small constant added to the diagonal.
    """
    bots, seats = len(centre_on), wins.tables.shape[1]
    strengths, information = _fit_strengths(wins, bots)
    meat = (_PRIOR_PRECISION + _ONE_EVEN_MATCH) * np.eye(bots + seats)
    for part in wins.parts():
        chances = _win_chances(strengths, part.tables) * part.firsts.any(axis=1, keepdims=True)
        meat += _outer_sum(*part.by_deal(part.shares - chances), bots)
    centring = ELO * (np.eye(bots, bots + seats) - np.pad(centre_on / centre_on.sum(), (0, seats)))
    bread = np.linalg.solve(information, centring.T)
    return Estimates(centring @ strengths, bread.T @ meat @ bread)


def wilson_interval(wins: float, matches: float) -> tuple[float, float]:
    """Return the 95% Wilson score interval for a win share in independent matches."""
    centre = wins + Z95**2 / 2
    margin = Z95 * math.sqrt(max(wins * (matches - wins), 0) / matches + Z95**2 / 4)
    low, high = ((centre + sign * margin) / (matches + Z95**2) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def effective_sample_sizes(wins: Wins, shares: Floats) -> Floats:
    """Return the effective sample size of each bot's win share, given those `shares`.

    This is the number of independent matches without ties that would give the same variance: the
    binomial variance of one match, divided by the cluster-robust variance of the share.
    """
    matches, deals, squares = np.zeros((3, len(shares)))
    for part in wins.parts():
        seated, residuals, _ = part.by_deal(part.shares - shares[part.tables])
        matches += np.bincount(part.tables.ravel(), minlength=len(shares))
        deals += np.bincount(seated.ravel(), minlength=len(shares))
        squares += np.bincount(seated.ravel(), residuals.ravel() ** 2, len(shares))
    # The terms `+ 1` and `+ plays` matter only when there is little variance to measure,
    # as when a bot has never lost. They make each deal count as one match in that case.
    plays = np.maximum(matches, 1) / np.maximum(deals, 1)
    sizes: Floats = matches * (matches * shares * (1 - shares) + 1) / (squares + plays)
    return sizes


def _fit_strengths(wins: Wins, bots: int) -> tuple[Floats, Floats]:
    """Maximise the log posterior by Newton's method.

    Return the log strengths, those of the bots followed by those of the seats, and the information
    matrix (the negative Hessian). Matches with the same seating are pooled for speed, and each step
    is damped so that no parameter moves by more than 1.
    """
    seating_ids, first_rows = number_distinct_rows(wins.tables)
    tables = wins.tables[first_rows]
    counts = np.bincount(seating_ids, wins.firsts.any(axis=1), len(tables))[:, None]
    size = bots + tables.shape[1]
    won = sum(
        (_sum_by_parameter(part.tables, part.shares, bots).sum(axis=1) for part in wins.parts()),
        0.0,
    )
    strengths = np.zeros(size)
    for _ in range(200):
        chances = _win_chances(strengths, tables)
        expected = _sum_by_parameter(tables, counts * chances, bots)
        scaled_chances = np.sqrt(counts) * chances
        information = np.diag(_PRIOR_PRECISION + expected.sum(axis=1))
        information[:bots, bots:] = expected[:bots]
        information[bots:, :bots] = expected[:bots].T
        information -= _outer_sum(tables, scaled_chances, scaled_chances, bots)
        step = np.linalg.solve(
            information, won - expected.sum(axis=1) - _PRIOR_PRECISION * strengths
        )
        if (largest_change := np.abs(step).max()) < 1e-7:
            break
        strengths += step / max(largest_change, 1)
    return strengths, information


def _win_chances(strengths: Floats, tables: Tables) -> Floats:
    """Return each seat's chance of winning at each table, by Luce's choice rule (a softmax)."""
    weights = np.exp(strengths)[tables] * np.exp(strengths[-tables.shape[1] :])
    chances: Floats = weights / weights.sum(axis=1, keepdims=True)
    return chances


def _sum_by_parameter(tables: Tables, values: Floats, bots: int) -> Floats:
    """Sum values into a row for each bot and then for each seat, with a column for each seat."""
    bot_values = [np.bincount(*seat, bots) for seat in zip(tables.T, values.T, strict=True)]
    return np.vstack([np.transpose(bot_values), np.diag(values.sum(axis=0))])


def _outer_sum(tables: Tables, bot_values: Floats, seat_values: Floats, bots: int) -> Floats:
    """Sum the outer products of sparse vectors over the parameters, one for each row of `tables`.

    A vector has `bot_values` at the indices of its table's bots, and `seat_values` at the seats'.
    """
    seats = tables.shape[1]
    seated = tables.T.astype(np.intp)
    pairs, mixed = np.zeros(bots * bots), np.zeros((bots, seats))
    for a, b in itertools.product(range(seats), repeat=2):
        np.add.at(pairs, seated[a] * bots + seated[b], bot_values[:, a] * bot_values[:, b])
        mixed[:, b] += np.bincount(seated[a], bot_values[:, a] * seat_values[:, b], bots)
    return np.block([[pairs.reshape(bots, bots), mixed], [mixed.T, seat_values.T @ seat_values]])
