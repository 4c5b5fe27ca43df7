"""Ratings from all matches at once: Bradley-Terry on the winner, with a term for each seat."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables, number_alike

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

ELO = 400 / math.log(10)
Z95 = NormalDist().inv_cdf(0.975)

# A normal prior of 4 log-odds, about 700 Elo. It keeps an unbeaten bot finite and moves no other.
_PRIOR = 1 / 4**2
# A sandwich takes its variance from upsets, and so would be sure of a bot that has won two of two.
# This adds what one even match would to the variance of each difference.
_ONE_EVEN_MATCH = 1 / 8
_MATCHES_AT_ONCE = 50_000


class Wins(NamedTuple):
    """Who sat where and who came first, with a row for each match, in order of deal.

    The matches of one deal have the same bots. They share their luck, so they count as one sample.
    """

    tables: Tables
    firsts: Flags
    deals: NDArray[np.integer]

    @property
    def shares(self) -> Floats:
        """Each seat's part of the win. All are 0 where nobody came first."""
        shares: Floats = self.firsts / np.maximum(self.firsts.sum(axis=1, keepdims=True), 1)
        return shares

    def parts(self) -> Iterator["Wins"]:
        """Cut the matches into runs of whole deals, which keeps the arrays of floats small."""
        cuts = np.searchsorted(self.deals, self.deals[::_MATCHES_AT_ONCE]).tolist()
        for start, stop in itertools.pairwise([*cuts, len(self.deals)]):
            yield Wins(self.tables[start:stop], self.firsts[start:stop], self.deals[start:stop])

    def by_deal(self, values: Floats) -> tuple[Tables, Floats, Floats]:
        """Given a value for each seat, return each deal's bots, their sums, and its seats' sums."""
        starts = np.flatnonzero(np.diff(self.deals, prepend=-1))
        if len(starts) == len(self.deals):
            return self.tables, values, values
        order = self.tables.argsort(axis=1)
        bots = np.take_along_axis(self.tables[starts], order[starts], axis=1)
        own = np.take_along_axis(values, order, axis=1)
        return bots, np.add.reduceat(own, starts), np.add.reduceat(values, starts)


@dataclass(frozen=True)
class Estimates:
    """A figure for each bot, and their covariance."""

    values: Floats
    covariance: Floats

    def interval(self, bot: int) -> tuple[float, float]:
        """Return a figure's 95% interval."""
        margin = Z95 * math.sqrt(max(self.covariance[bot, bot], 0))
        return float(self.values[bot] - margin), float(self.values[bot] + margin)

    def among(self, bots: Flags) -> "Estimates":
        """Keep only some bots."""
        return Estimates(self.values[bots], self.covariance[np.ix_(bots, bots)])

    def clear(self) -> Flags:
        """Tell whether each bot is clearly above each other, with 5% for any error at all.

        The order comes from the results, so every pair counts as a comparison.
        """
        variances, z = np.diag(self.covariance), z_for_every_pair(len(self.values))
        of_gaps = np.maximum(variances[:, None] + variances - 2 * self.covariance, 0)
        return np.asarray(self.values[:, None] - self.values > z * np.sqrt(of_gaps) + 1e-9)


def z_for_every_pair(bots: int) -> float:
    """Return how many standard errors make a gap clear, with Bonferroni's allowance."""
    return NormalDist().inv_cdf(1 - 0.025 / max(math.comb(bots, 2), 1))


def fit(wins: Wins, centre_on: Flags) -> Estimates:
    """Fit ratings on the Elo scale, whose mean over the bots in `centre_on` is 0."""
    bots, seats = len(centre_on), wins.tables.shape[1]
    strengths, information = _most_likely(wins, bots)
    meat = (_PRIOR + _ONE_EVEN_MATCH) * np.eye(bots + seats)
    for part in wins.parts():
        chances = _chances(strengths, part.tables) * part.firsts.any(axis=1, keepdims=True)
        meat += _outer_sum(*part.by_deal(part.shares - chances), bots)
    centring = ELO * (np.eye(bots, bots + seats) - np.pad(centre_on / centre_on.sum(), (0, seats)))
    bread = np.linalg.solve(information, centring.T)
    return Estimates(centring @ strengths, bread.T @ meat @ bread)


def share_interval(wins: float, matches: float) -> tuple[float, float]:
    """Return Wilson's 95% interval for a win share in independent matches."""
    centre = wins + Z95**2 / 2
    margin = Z95 * math.sqrt(max(wins * (matches - wins), 0) / matches + Z95**2 / 4)
    low, high = ((centre + sign * margin) / (matches + Z95**2) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def worth_of_matches(wins: Wins, shares: Floats) -> Floats:
    """Tell how many independent matches without ties each bot's win share is as good as."""
    matches, deals, squares = np.zeros((3, len(shares)))
    for part in wins.parts():
        seated, misses, _ = part.by_deal(part.shares - shares[part.tables])
        matches += np.bincount(part.tables.ravel(), minlength=len(shares))
        deals += np.bincount(seated.ravel(), minlength=len(shares))
        squares += np.bincount(seated.ravel(), misses.ravel() ** 2, len(shares))
    # With little to go by, as when a bot has never lost, a deal is worth one match.
    plays = np.maximum(matches, 1) / np.maximum(deals, 1)
    worth: Floats = matches * (matches * shares * (1 - shares) + 1) / (squares + plays)
    return worth


def _most_likely(wins: Wins, bots: int) -> tuple[Floats, Floats]:
    """Find the bots' and then the seats' log strengths by Newton's method, with the information."""
    kinds, examples = number_alike(wins.tables)
    tables = wins.tables[examples]
    counts = np.bincount(kinds, wins.firsts.any(axis=1), len(tables))[:, None]
    size = bots + tables.shape[1]
    won = sum((_by_term(part.tables, part.shares, bots).sum(axis=1) for part in wins.parts()), 0.0)
    strengths = np.zeros(size)
    for _ in range(200):
        chances = _chances(strengths, tables)
        expected = _by_term(tables, counts * chances, bots)
        spread = np.sqrt(counts) * chances
        information = np.diag(_PRIOR + expected.sum(axis=1))
        information[:bots, bots:] = expected[:bots]
        information[bots:, :bots] = expected[:bots].T
        information -= _outer_sum(tables, spread, spread, bots)
        step = np.linalg.solve(information, won - expected.sum(axis=1) - _PRIOR * strengths)
        if (longest := np.abs(step).max()) < 1e-7:
            break
        strengths += step / max(longest, 1)
    return strengths, information


def _chances(strengths: Floats, tables: Tables) -> Floats:
    powers = np.exp(strengths)[tables] * np.exp(strengths[-tables.shape[1] :])
    chances: Floats = powers / powers.sum(axis=1, keepdims=True)
    return chances


def _by_term(tables: Tables, values: Floats, bots: int) -> Floats:
    """Sum values into a row for each bot and then for each seat, with a column for each seat."""
    of_bots = [np.bincount(*seat, bots) for seat in zip(tables.T, values.T, strict=True)]
    return np.vstack([np.transpose(of_bots), np.diag(values.sum(axis=0))])


def _outer_sum(tables: Tables, of_bots: Floats, of_seats: Floats, bots: int) -> Floats:
    """Sum the outer products of rows that each have values for some bots and for every seat."""
    seats = tables.shape[1]
    seated = tables.T.astype(np.intp)
    pairs, mixed = np.zeros(bots * bots), np.zeros((bots, seats))
    for a, b in itertools.product(range(seats), repeat=2):
        np.add.at(pairs, seated[a] * bots + seated[b], of_bots[:, a] * of_bots[:, b])
        mixed[:, b] += np.bincount(seated[a], of_bots[:, a] * of_seats[:, b], bots)
    return np.block([[pairs.reshape(bots, bots), mixed], [mixed.T, of_seats.T @ of_seats]])
