import sqlite3
from contextlib import closing, suppress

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
    """Two bots take 0.7 s a move, and need about a hundred moves to finish a match."""
    write("quick.py", "def choose(turn, n): return 'roll' if turn.view.turn_total < n else 'hold'")
    write("slow.py", "import time\ndef choose(turn): return time.sleep(0.7) or 'hold'")
    bots = {"a-slow": "slow.py", "z-slow": "slow.py", "quick": "quick.py:n=20|21|22"}
    return league(bots, [{"id": "pig", "options": {"goal": 1000}}], meetings=20, move_seconds=60)


def stored():
    with suppress(sqlite3.Error), closing(sqlite3.connect("file:league.db?mode=ro", uri=True)) as c:
        return c.execute("SELECT count(*) FROM matches").fetchone()[0]
    return 0


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_a_slow_bot_holds_up_no_other_bots_results(croupier, slow_bots, wait_until, workers):
    croupier.start("league", "run", slow_bots, "--workers", workers)
    wait_until(lambda: stored() >= 60)
    assert not any("slow" in str(line["bots"]) for line in croupier.exported())


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.slow
def test_a_slow_bot_cannot_keep_a_run_past_its_grace(croupier, slow_bots, workers):
    """None of its matches is stored, so the run did not wait for even one of them."""
    done = croupier("league", "run", slow_bots, "--until", "12s", "--workers", workers)
    assert "stopped at the deadline with a round unfinished" in done.stderr
    lines = croupier.exported()
    assert len(lines) >= 6
    assert not any("slow" in str(line["bots"]) for line in lines)
