"""Ratings from all matches at once: Bradley-Terry on the winner, with a term for each seat."""

import itertools
import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]

ELO = 400 / math.log(10)
Z95 = NormalDist().inv_cdf(0.975)

# A normal prior of 4 log-odds, about 700 Elo. It keeps an unbeaten bot finite and moves no other.
_PRIOR = 1 / 4**2
# A sandwich takes its variance from upsets, and so would be sure of a bot that has won two of two.
# This adds what one even match would to the variance of each difference.
_ONE_EVEN_MATCH = 1 / 8


@dataclass(frozen=True)
class Ratings:
    """Each bot's rating on the Elo scale, and their covariance."""

    values: Floats
    covariance: Floats

    def interval(self, bot: int) -> tuple[float, float]:
        """Return a rating's 95% interval."""
        margin = Z95 * math.sqrt(max(self.covariance[bot, bot], 0))
        return float(self.values[bot] - margin), float(self.values[bot] + margin)

    def differ(self, a: int, b: int, comparisons: int) -> bool:
        """Tell whether two bots can be told apart, with 5% for any error in all the comparisons."""
        variance = self.covariance[a, a] + self.covariance[b, b] - 2 * self.covariance[a, b]
        z = NormalDist().inv_cdf(1 - 0.025 / comparisons)
        return bool(abs(self.values[a] - self.values[b]) > z * math.sqrt(variance))


def fit(tables: Ints, wins: Floats, counts: Floats, centre_on: NDArray[np.bool_]) -> Ratings:
    """Fit ratings whose mean over the bots in `centre_on` is 0.

    Each row stands for `counts` matches, with a bot and its share of the win in each seat.
    """
    bots, seats = len(centre_on), tables.shape[1]
    size = bots + seats
    terms = np.stack([tables, np.broadcast_to(bots + np.arange(seats), tables.shape)])
    strengths = np.zeros(size)
    for _ in range(200):
        chances = _softmax(strengths[terms].sum(axis=0))
        misses = wins - chances
        gradient = -_PRIOR * strengths
        for term in terms:
            np.add.at(gradient, term, counts[:, None] * misses)
        information = _PRIOR * np.eye(size) + _information(terms, counts, chances, size)
        step = np.linalg.solve(information, gradient)
        if (longest := np.abs(step).max()) < 1e-7:
            break
        strengths += step / max(longest, 1)

    meat = _outer_sum(terms, counts, misses, size) + (_PRIOR + _ONE_EVEN_MATCH) * np.eye(size)
    centring = ELO * (np.eye(bots, size) - np.pad(centre_on / centre_on.sum(), (0, seats)))
    bread = np.linalg.solve(information, centring.T)
    return Ratings(centring @ strengths, bread.T @ meat @ bread)


def share_interval(wins: float, matches: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a win share. Shared wins only make it cautious."""
    centre = wins + Z95**2 / 2
    margin = Z95 * math.sqrt(max(wins * (matches - wins), 0) / matches + Z95**2 / 4)
    low, high = ((centre + sign * margin) / (matches + Z95**2) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def _softmax(strengths: Floats) -> Floats:
    powers = np.exp(strengths - strengths.max(axis=1, keepdims=True))
    chances: Floats = powers / powers.sum(axis=1, keepdims=True)
    return chances


def _information(terms: Ints, counts: Floats, chances: Floats, size: int) -> Floats:
    total = -_outer_sum(terms, counts, chances, size)
    for a, b in itertools.product(terms, repeat=2):
        np.add.at(total, (a, b), counts[:, None] * chances)
    return total


def _outer_sum(terms: Ints, counts: Floats, by_seat: Floats, size: int) -> Floats:
    """Give each seat's value to its bot's term and its seat's, and sum the rows' outer products."""
    columns = [(term[:, s], by_seat[:, s]) for term in terms for s in range(by_seat.shape[1])]
    total = np.zeros((size, size))
    for (a, a_values), (b, b_values) in itertools.product(columns, repeat=2):
        np.add.at(total, (a, b), counts * a_values * b_values)
    return total
