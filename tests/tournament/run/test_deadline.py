import sqlite3
from contextlib import closing, suppress
from functools import partial

import pytest

from croupier_tournament.run import deadline as module
from croupier_tournament.run.deadline import Deadline


@pytest.fixture
def at(monkeypatch):
    """Return a Deadline of this many seconds, once some of them have passed."""

    def at(passed, of):
        monkeypatch.setattr(module.time, "time", lambda: 0)
        deadline = Deadline(of)
        monkeypatch.setattr(module.time, "time", lambda: passed)
        return deadline

    return at


@pytest.mark.parametrize(("allowed", "grace"), [(20, 10), (600, 60), (8 * 3600, 120)])
def test_the_grace_is_a_tenth_of_the_time_within_bounds(at, allowed, grace):
    assert not at(allowed + grace - 1, of=allowed).is_over
    assert at(allowed + grace + 1, of=allowed).is_over


def test_a_round_begins_only_if_the_pace_so_far_would_end_it_in_time(at):
    assert at(0, of=100).allows(10**6, settled=0, outstanding=0)
    assert at(50, of=100).allows(500, settled=1000, outstanding=400)
    assert not at(50, of=100).allows(700, settled=1000, outstanding=400)
    assert not at(1, of=10**6).allows(10, settled=10, outstanding=20)
    assert not at(101, of=100).allows(1, settled=1000, outstanding=0)


def test_other_bots_go_on_once_a_slow_one_cannot_finish_its_round(at):
    assert not at(20, of=100).allows(240, settled=2, outstanding=238)
    assert at(30, of=100).allows(240, settled=2, outstanding=238)
    assert not at(101, of=100).allows(240, settled=2, outstanding=238)


@pytest.fixture
def slow_bots(league, write):
    """Two bots take 0.7 s a move, which is several minutes for their share of one round."""
    write("quick.py", "def choose(turn, n): return 'roll' if turn.view.turn_total < n else 'hold'")
    write("slow.py", "import time\ndef choose(turn): return time.sleep(0.7) or 'roll'")
    bots = {"a-slow": "slow.py", "z-slow": "slow.py", "quick": "quick.py:n=20|21|22"}
    return partial(league, bots, [{"id": "pig"}], meetings=20, move_seconds=60)


def stored():
    """Count the stored matches that have no slow bot, and those that have one."""
    query = "SELECT max(bot LIKE '%slow') FROM results GROUP BY match_id"
    with suppress(sqlite3.Error), closing(sqlite3.connect("file:league.db?mode=ro", uri=True)) as c:
        has_slow_bot = [each for (each,) in c.execute(query)]
        return has_slow_bot.count(0), has_slow_bot.count(1)
    return 0, 0


@pytest.mark.parametrize(("workers", "processes"), [(1, 48), (2, 48), (1, 4)])
@pytest.mark.slow
def test_a_slow_bot_holds_up_no_other_bots_results(
    croupier, slow_bots, wait_until, workers, processes
):
    croupier.start("league", "run", slow_bots(processes=processes), "--workers", workers)
    wait_until(lambda: stored()[0] == 60)
    assert stored()[1] < 14  # The slow bots are still in the first of ten rounds.


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_a_slow_bot_cannot_keep_a_run_past_its_grace(croupier, slow_bots, workers):
    done = croupier("league", "run", slow_bots(), "--until", "5s", "--workers", workers)
    assert "stopped at the deadline with a round unfinished" in done.stderr
    assert stored()[1] < 14
