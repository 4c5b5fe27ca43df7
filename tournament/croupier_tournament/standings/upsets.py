"""How often a series goes to a bot other than the strongest, given the bots' ratings."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from croupier_tournament.standings.ratings import ELO
from croupier_tournament.standings.scores import ELO_A_DEVIATION

_SIMULATED_SERIES = 20_000


def upset_chance(ratings: Sequence[float], matches: int, rank_by: str) -> float:
    """Return the chance that the bot with the highest rating does not come first in a series.

    Matches are taken to be independent, with no ties and no advantage of seat. Wins follow the
    model of the ratings, and scores are normal. Two bots are worked out exactly, and more by
    simulation.

    >>> round(upset_chance([70, 0], matches=7, rank_by="wins"), 2)
    0.29
    """
    leads = np.sort(np.array(ratings) - max(ratings))[::-1]
    random = np.random.RandomState(0)
    if rank_by == "score":
        means = leads / ELO_A_DEVIATION * math.sqrt(matches)
        if len(leads) == 2:
            return NormalDist().cdf(means[1])
        totals = random.normal(math.sqrt(2) * means, size=(_SIMULATED_SERIES, len(leads)))
        return float(np.mean(totals.argmax(axis=1) > 0))
    chances = np.exp(leads / ELO) / np.exp(leads / ELO).sum()
    if len(leads) == 2:
        return _chance_of_series(float(chances[1]), matches)
    wins = random.multinomial(matches, chances, _SIMULATED_SERIES)
    is_first = wins == wins.max(axis=1, keepdims=True)
    return float(1 - np.mean(is_first[:, 0] / is_first.sum(axis=1)))


def _chance_of_series(chance: float, matches: int) -> float:
    """Return the chance of winning a series, given that of a match. Pairs break a tie."""
    if not chance:
        return 0.0

    def exactly(wins: int) -> float:
        ways = math.lgamma(matches + 1) - math.lgamma(wins + 1) - math.lgamma(matches - wins + 1)
        return math.exp(ways + wins * math.log(chance) + (matches - wins) * math.log1p(-chance))

    level = 0 if matches % 2 else exactly(matches // 2)
    tie_break = chance**2 / (chance**2 + (1 - chance) ** 2)
    # Beyond ten standard deviations, the terms are too small to matter.
    last = min(matches, matches // 2 + 5 * math.isqrt(matches) + 5)
    return sum(map(exactly, range(matches // 2 + 1, last + 1))) + level * tie_break
