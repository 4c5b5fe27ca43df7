import itertools

import numpy as np
import pytest

from croupier_tournament.schedule.order import arrange_rounds
from croupier_tournament.schedule.scheduler import Scheduler


def launches(rounds, limit):
    """Count launches, if all bots start afresh whenever one too many would be alive."""
    total, alive = 0, set()
    for table in np.concatenate(rounds).tolist():
        if len(alive | set(table)) > limit:
            total, alive = total + len(alive), set()
        alive |= set(table)
    return total + len(alive)


@pytest.mark.parametrize(
    ("bots", "seats", "limit", "saving"), [(40, 2, 12, 3), (100, 2, 48, 6), (100, 4, 48, 1.5)]
)
def test_neighbouring_tables_share_bots_and_every_round_stays_fair(bots, seats, limit, saving):
    designed = Scheduler(bots, seats, meetings=40).extend([])
    rounds = arrange_rounds(designed, bots)
    assert sorted(np.concatenate(rounds).tolist()) == sorted(np.concatenate(designed).tolist())
    assert not any(np.ptp([np.bincount(seat) for seat in tables.T]) for tables in rounds)
    assert launches(rounds, limit) * saving < launches(designed, limit)


@pytest.mark.parametrize("bots", [8, 60])
def test_a_pairs_matches_are_spread_through_the_schedule(bots):
    tables = np.concatenate(arrange_rounds(Scheduler(bots, 2, meetings=200).extend([]), bots))
    for bot in range(bots):
        opponents = tables[(tables == bot).any(axis=1)].sum(axis=1).tolist()
        assert max(len(list(run)) for _, run in itertools.groupby(opponents)) < 10


def test_a_long_league_is_stored_in_few_rounds():
    rounds = arrange_rounds(Scheduler(2, 2, 1_000_000).extend([]), 2)
    assert (len(rounds), sum(map(len, rounds))) == (1000, 1_000_000)
