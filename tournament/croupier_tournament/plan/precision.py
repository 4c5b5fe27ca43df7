"""How finely a schedule can tell two middling bots apart."""

import math
from statistics import NormalDist

from croupier_tournament.schedule.scheduler import Scheduler
from croupier_tournament.standings.ratings import z_for_every_pair

_FOUR_TIMES_IN_FIVE = NormalDist().inv_cdf(0.8)


def matches_of(scheduler: Scheduler, bot: int) -> float:
    """Count one bot's matches."""
    if not scheduler.staff or scheduler.seats == 1:
        return scheduler.size() * scheduler.seats / scheduler.bots
    if bot in scheduler.staff:
        return scheduler.size() * (scheduler.seats - 1) / len(scheduler.staff)
    return scheduler.size() / len(scheduler.challengers)


def resolvable_gap(scheduler: Scheduler) -> float | None:
    """Return the gap in win share that the standings will call clear, four times in five.

    This takes matches to be independent and without ties, so repeated deals usually do better.
    """
    if scheduler.seats == 1:
        return None
    share, matches = 1 / scheduler.seats, matches_of(scheduler, scheduler.challengers[0])
    # Where the two meet, one's win is the other's loss, which widens the spread of their gap.
    meetings = 0 if scheduler.staff else matches * (scheduler.seats - 1) / (scheduler.bots - 1)
    variance = 2 * (matches * share * (1 - share) + meetings * share**2) / matches**2
    return min((z_for_every_pair(scheduler.bots) + _FOUR_TIMES_IN_FIVE) * math.sqrt(variance), 1.0)
