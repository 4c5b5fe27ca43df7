import os
import signal
from pathlib import Path

import pytest


def test_two_workers_play_the_same_matches_as_one(croupier, mixed_league, stored):
    for workers in (1, 2):
        croupier("league", "run", mixed_league, "--db", f"{workers}.db", "--workers", workers)
    assert stored("1.db") == stored("2.db")
    assert len(stored("2.db")) == 720
    assert sum("suspension" in (row[5] or "") for row in stored("2.db")) > 100


@pytest.mark.slow
def test_a_worker_that_dies_costs_only_its_block(croupier, slow_league, stored, wait_until):
    runner = croupier.start("league", "run", slow_league, "--workers", 2)
    wait_until(stored)
    os.kill(int(next(Path("pids").iterdir()).name), signal.SIGKILL)
    assert "a worker died" in runner.communicate()[1]
    assert runner.returncode == 0
    croupier("league", "run", slow_league, "--workers", 2, "--db", "unbroken.db")
    assert stored() == stored("unbroken.db")


def test_a_block_that_kills_every_worker_stops_the_league_and_keeps_the_rest(
    croupier, league, write, stored
):
    write(
        "bot.py",
        "import os\ndef choose(turn):\n    return turn.match < 90 and 'hold' or os._exit(3)",
    )
    file = league({"a": {"use": "bot.py", "trusted": True}, "b": "random"}, meetings=100)
    assert "killed 3 workers" in croupier("league", "run", file, "--workers", 2, code=2).stderr
    assert [row[0] for row in stored()] == list(range(1, len(stored()) + 1))
    assert 0 < len(stored()) < 90


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_the_runner(croupier, slow_league, wait_until, is_running, stop):
    (temporary := Path("tmp").absolute()).mkdir()
    env = os.environ | {"TMPDIR": str(temporary)}
    runner = croupier.start("league", "run", slow_league, "--workers", 2, env=env)
    wait_until(lambda: len(list(Path("pids").iterdir())) == 2)
    runner.send_signal(stop)
    assert "Traceback" not in runner.communicate()[1]
    wait_until(lambda: not any(is_running(pid.name) for pid in Path("pids").iterdir()))
    assert list(temporary.iterdir()) == []


def test_workers_leave_no_temporary_files(croupier, mixed_league):
    (temporary := Path("tmp").absolute()).mkdir()
    env = os.environ | {"TMPDIR": str(temporary)}
    croupier("league", "run", mixed_league, "--workers", 2, env=env)
    assert list(temporary.iterdir()) == []


def test_a_workers_bots_have_their_logs_and_thinking_time_kept(croupier, league, write):
    write("bot.py", "def choose(turn):\n    return print(turn.match) or 'hold'")
    file = league({"a": "bot.py", "b": "random"}, [{"id": "pig"}], meetings=200)
    croupier("league", "run", file, "--workers", 2)
    assert set(Path("league.logs/a.log").read_text().split()) == set(map(str, range(1, 201)))
