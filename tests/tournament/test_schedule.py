from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from croupier_tournament.schedule import count_meetings, extend, spread


def schedule(bots, seats, meetings, earlier=()):
    return extend(count_meetings(earlier, bots), seats, meetings)


def seat_counts(rounds, bots):
    return np.array([np.bincount(seat, minlength=bots) for seat in np.concatenate(rounds).T])


@given(st.integers(2, 10), st.integers(0, 12), st.integers(1, 30))
def test_every_round_gives_every_bot_every_seat_equally(seats, spare, meetings):
    bots = seats + spare
    rounds = schedule(bots, seats, meetings)
    for tables in rounds:
        assert len(np.unique(seat_counts([tables], bots))) == 1
        assert all(len(set(table)) == seats for table in tables.tolist())
    assert count_meetings(rounds, bots).sum() >= meetings * bots * (bots - 1) / 2
    assert schedule(bots, seats, meetings, rounds) == []


def test_two_seats_are_a_plain_round_robin_rounded_up():
    tables = Counter(map(tuple, np.concatenate(schedule(3, 2, meetings=5)).tolist()))
    assert tables == dict.fromkeys([(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)], 3)


def test_forty_bots_at_tables_of_four_meet_and_neighbour_evenly():
    tables = np.concatenate(schedule(40, 4, meetings=60))
    fewest, most = spread(count_meetings([tables], 40))
    lefts = Counter(zip(tables.ravel(), np.roll(tables, -1, axis=1).ravel(), strict=True))
    assert 58 <= fewest <= most <= 62
    assert len(lefts) == 40 * 39
    assert 18 <= min(lefts.values()) <= max(lefts.values()) <= 22


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_raising_meetings_continues_the_same_schedule(seats):
    begun = schedule(9, seats, 10)
    continued = begun + schedule(9, seats, 30, begun)
    assert np.array_equal(np.concatenate(continued), np.concatenate(schedule(9, seats, 30)))


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_late_bot_adds_only_its_own_tables_with_even_seats(seats):
    begun = schedule(7, seats, 12)
    added = schedule(8, seats, 12, begun)
    before = count_meetings(added, 8)
    assert (np.concatenate(added) == 7).any(axis=1).all()
    assert (before[7] + before[:, 7]).tolist() == [12] * 7 + [0]
    assert (np.ptp(seat_counts(added, 8), axis=0) == 0).all()


def test_a_long_league_is_stored_in_few_rounds():
    rounds = schedule(2, 2, 1_000_000)
    assert (len(rounds), sum(map(len, rounds))) == (1000, 1_000_000)
