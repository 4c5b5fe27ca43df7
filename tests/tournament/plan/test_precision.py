import numpy as np
import pytest

from croupier_tournament.plan.precision import matches_of, resolvable_gap
from croupier_tournament.schedule.scheduler import Scheduler
from croupier_tournament.standings.ratings import Wins, fit_ratings


def test_telling_52_percent_from_48_takes_4900_matches():
    assert resolvable_gap(Scheduler(2, 2, 4900)) == pytest.approx(0.04, abs=1e-4)


@pytest.mark.parametrize(
    "scheduler", [Scheduler(6, 2, 400), Scheduler(6, 4, 600), Scheduler(7, 2, 800, staff=(5, 6))]
)
def test_the_standings_call_that_gap_clear_four_times_in_five(scheduler):
    random, tables = np.random.default_rng(0), np.concatenate(scheduler.extend([]))
    assert (tables == 0).sum() == matches_of(scheduler, 0)

    def chances(edge):
        powers = np.exp(np.pad([edge, -edge], (0, scheduler.bots - 2)))[tables]
        return powers / powers.sum(axis=1, keepdims=True)

    def error(edge):
        first, second = (chances(edge)[tables == bot].mean() for bot in (0, 1))
        return abs(first - second - resolvable_gap(scheduler))

    bounds, clear = chances(min(np.linspace(0, 1, 500), key=error)).cumsum(axis=1), 0
    for _ in range(200):
        winners = (bounds < random.random((len(tables), 1))).sum(axis=1, keepdims=True)
        wins = Wins(tables, np.arange(scheduler.seats) == winners, np.arange(len(tables)))
        clear += fit_ratings(wins, np.ones(scheduler.bots, bool)).significantly_above()[0, 1]
    assert 0.71 < clear / 200 < 0.89
