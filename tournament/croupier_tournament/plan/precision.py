"""Power analysis: the smallest gap between two average bots that a schedule can detect."""

import math
from statistics import NormalDist

from croupier_tournament.schedule.scheduler import Scheduler
from croupier_tournament.standings.ratings import bonferroni_z

_Z_FOR_80_PERCENT_POWER = NormalDist().inv_cdf(0.8)


def matches_of(scheduler: Scheduler, bot: int) -> float:
    """Count one bot's matches."""
    if not scheduler.staff or scheduler.seats == 1:
        return scheduler.size() * scheduler.seats / scheduler.bots
    if bot in scheduler.staff:
        return scheduler.size() * (scheduler.seats - 1) / len(scheduler.staff)
    return scheduler.size() / len(scheduler.challengers)


def resolvable_gap(scheduler: Scheduler) -> float | None:
    """Return the minimum detectable gap in win share, or None for a game with one seat.

    This is the true gap that the standings will call clear four times in five (80% power), by the
    normal approximation and with the Bonferroni correction. It assumes independent matches without
    ties, so a league with repeated deals usually does better.
    """
    if scheduler.seats == 1:
        return None
    share, matches = 1 / scheduler.seats, matches_of(scheduler, scheduler.challengers[0])
    # When the two bots share a table, one's win is the other's loss. This negative covariance adds
    # to the variance of their gap.
    meetings = 0 if scheduler.staff else matches * (scheduler.seats - 1) / (scheduler.bots - 1)
    variance = 2 * (matches * share * (1 - share) + meetings * share**2) / matches**2
    return min((bonferroni_z(scheduler.bots) + _Z_FOR_80_PERCENT_POWER) * math.sqrt(variance), 1.0)
