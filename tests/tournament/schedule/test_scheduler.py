from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from croupier_tournament.schedule.scheduler import Scheduler
from croupier_tournament.schedule.tables import count_meetings


def played(scheduler, rounds):
    """Join rounds, with the rotations that repeated deals add."""
    tables = np.concatenate(rounds)
    return np.concatenate([np.roll(tables, by, axis=1) for by in range(scheduler.plays)])


def seat_counts(tables, bots):
    return np.array([np.bincount(seat, minlength=bots) for seat in tables.T])


def meetings_at(tables, bots):
    before = count_meetings([tables], bots)
    return before + before.T


@given(st.integers(2, 10), st.integers(0, 12), st.integers(1, 30), st.booleans())
def test_every_round_gives_every_bot_every_seat_equally(seats, spare, meetings, repeat):
    scheduler = Scheduler(bots := seats + spare, seats, meetings, repeat_deals=repeat)
    rounds = scheduler.extend([])
    for tables in rounds:
        # An odd number of first plays cannot be split between two seats.
        assert np.ptp(seat_counts(tables, bots)) <= (repeat and seats == 2)
        assert all(len(set(table)) == seats for table in tables.tolist())
    tables = played(scheduler, rounds)
    assert np.ptp(seat_counts(tables, bots)) == 0
    assert meetings_at(tables, bots).sum() >= meetings * bots * (bots - 1)
    assert len(tables) == scheduler.size()
    assert scheduler.extend(rounds) == []


@pytest.mark.parametrize("repeat", [False, True])
def test_two_seats_are_a_plain_round_robin_rounded_up(repeat):
    scheduler = Scheduler(3, 2, meetings=5, repeat_deals=repeat)
    tables = Counter(map(tuple, played(scheduler, scheduler.extend([])).tolist()))
    assert tables == dict.fromkeys([(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)], 3)


@pytest.mark.parametrize(("repeat", "slack"), [(False, 2), (True, 4)])
def test_forty_bots_at_tables_of_four_meet_and_neighbour_evenly(repeat, slack):
    scheduler = Scheduler(40, 4, meetings=60, repeat_deals=repeat)
    tables = played(scheduler, rounds := scheduler.extend([]))
    met = meetings_at(tables, 40)[np.triu_indices(40, 1)]
    lefts = Counter(zip(tables.ravel(), np.roll(tables, -1, axis=1).ravel(), strict=True))
    assert scheduler.spread(rounds) == (met.min(), met.max())
    assert 60 - slack <= met.min() <= met.max() <= 60 + slack
    assert len(lefts) == 40 * 39
    assert 20 - slack <= min(lefts.values()) <= max(lefts.values()) <= 20 + slack


@pytest.mark.parametrize("staff", [(), (0, 2, 4, 6, 8)])
@pytest.mark.parametrize("seats", [2, 3, 5])
def test_raising_meetings_continues_the_same_schedule(seats, staff):
    begun, longer = Scheduler(9, seats, 10, staff).extend([]), Scheduler(9, seats, 50, staff)
    continued = begun + longer.extend(begun)
    assert np.array_equal(np.concatenate(continued), np.concatenate(longer.extend([])))


@pytest.mark.parametrize("repeat", [False, True])
@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_late_bot_adds_only_its_own_tables_with_even_seats(seats, repeat):
    scheduler = Scheduler(8, seats, 12, repeat_deals=repeat)
    added = played(
        scheduler, scheduler.extend(Scheduler(7, seats, 12, repeat_deals=repeat).extend([]))
    )
    assert (added == 7).any(axis=1).all()
    assert meetings_at(added, 8)[7].tolist() == [12] * 7 + [0]
    assert not np.ptp(seat_counts(added, 8), axis=0).any()


def test_a_class_that_joins_a_trial_run_costs_no_more_than_a_fresh_league():
    scheduler = Scheduler(40, 4, 60)
    rounds = scheduler.extend(begun := Scheduler(5, 4, 60).extend([]))
    added = np.concatenate(rounds)
    met = meetings_at(added, 40)[5:][~np.eye(40, dtype=bool)[5:]]
    assert len(added) < 1.01 * scheduler.size()
    assert 54 <= met.min() <= met.max() <= 66
    assert not np.ptp(seat_counts(added, 40), axis=0).any()
    assert scheduler.extend(begun + rounds) == []


@given(st.integers(2, 6), st.integers(0, 3), st.integers(1, 5), st.integers(1, 40), st.booleans())
def test_in_a_gauntlet_everyone_faces_the_same_tables_of_staff(
    seats, spare, students, meetings, repeat
):
    bots = students + seats - 1 + spare
    scheduler = Scheduler(bots, seats, meetings, tuple(range(students, bots)), repeat)
    tables = played(scheduler, rounds := scheduler.extend([]))
    faced = [
        Counter(tuple(-1 if bot == own else bot for bot in table) for table in own_tables.tolist())
        for own in range(students)
        for own_tables in [tables[(tables == own).any(axis=1)]]
    ]
    fewest, most = scheduler.spread(rounds)
    assert ((tables < students).sum(axis=1) == 1).all()
    assert faced == [faced[0]] * students
    assert meetings <= fewest == most < meetings + seats * (seats - 1)
    assert not np.ptp(seat_counts(tables, bots), axis=0).any()
    assert len(tables) == scheduler.size()
    assert scheduler.extend(rounds) == []


@pytest.mark.parametrize("seats", [2, 3])
def test_late_staff_and_late_students_add_only_their_own_tables(seats):
    begun = Scheduler(6, seats, 12, staff=(0, 1, 2)).extend([])
    scheduler = Scheduler(8, seats, 12, staff=(0, 1, 2, 6))
    added = scheduler.extend(begun)
    assert (np.concatenate(added) >= 6).any(axis=1).all()
    assert scheduler.spread(begun + added)[0] == 12
