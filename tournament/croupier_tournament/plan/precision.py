"""How finely a schedule can tell two middling bots apart."""

import math
from statistics import NormalDist

from croupier_tournament.schedule.scheduler import Design
from croupier_tournament.standings.ratings import z_for_every_pair

_FOUR_TIMES_IN_FIVE = NormalDist().inv_cdf(0.8)


def matches_of(design: Design, bot: int) -> float:
    """Count one bot's matches."""
    if not design.staff or design.seats == 1:
        return design.size() * design.seats / design.bots
    if bot in design.staff:
        return design.size() * (design.seats - 1) / len(design.staff)
    return design.size() / len(design.challengers)


def resolvable_gap(design: Design) -> float | None:
    """Return the gap in win share that the standings will call clear, four times in five.

    This takes matches to be independent and without ties, so repeated deals usually do better.
    """
    if design.seats == 1:
        return None
    share, matches = 1 / design.seats, matches_of(design, design.challengers[0])
    # Where the two meet, one's win is the other's loss, which widens the spread of their gap.
    meetings = 0 if design.staff else matches * (design.seats - 1) / (design.bots - 1)
    variance = 2 * (matches * share * (1 - share) + meetings * share**2) / matches**2
    return min((z_for_every_pair(design.bots) + _FOUR_TIMES_IN_FIVE) * math.sqrt(variance), 1.0)
