"""A launched bot is not charged for waiting for a core, and gains nothing by crowding itself.

The bots here measure their work in CPU time, so more noise on the machine changes no result.
"""

import asyncio
import os
import subprocess
import sys
from dataclasses import replace

import pytest

from croupier.bots.confinement import Confinement
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.dice import Secret
from croupier.engine.faults import Cause
from croupier.launch import load, usage
from croupier.launch.build import build
from croupier.launch.usage import ThreadUsage, Usage
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.server.clock import time_limit

BUSY_PROCESSES = 7

WORK = """
    import os, subprocess, sys, threading, time

    def compute(seconds):
        done = time.thread_time() + seconds
        while time.thread_time() < done:
            pass

    def in_a_child(seconds):
        if not (pid := os.fork()):
            compute(seconds)
            os._exit(0)
        return pid

    def in_threads(seconds):
        for _ in range(20):
            thread = threading.Thread(target=compute, args=[seconds / 20])
            thread.start()
            thread.join()

    def in_children(seconds):
        for _ in range(10):
            os.waitpid(in_a_child(seconds / 10), 0)

    def in_a_crowd(seconds):
        for pid in [in_a_child(seconds / 6) for _ in range(6)]:
            os.waitpid(pid, 0)

    def in_a_crowd_of_threads(seconds):
        import hashlib  # It computes without the GIL.

        def digest():
            while time.thread_time() < seconds / 6:
                hashlib.sha256(bytes(2**20))

        threads = [threading.Thread(target=digest) for _ in range(6)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def sleep(seconds):
        time.sleep(3600)
"""

THINKER = """
    import work

    def choose(turn, how, seconds):
        getattr(work, how)(seconds)
        return turn.legal[0]
"""


@pytest.fixture(autouse=True)
def on_one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.fixture(autouse=True)
def not_yet_warned():
    load.warn_of_heavy_load.cache_clear()


@pytest.fixture
def crowd(on_one_core):
    """Return a function that starts busy processes, which end with the test."""
    busy = []

    def crowd():
        # Each has its own session, as a bot has, because Linux may share a core among sessions.
        command = ["sh", "-c", "while kill -0 $PPID; do :; done"]
        busy.extend(
            subprocess.Popen(command, start_new_session=True) for _ in range(BUSY_PROCESSES)
        )

    yield crowd
    for process in busy:
        process.kill()
    for process in busy:
        process.wait()


@pytest.fixture
def bot(host, write):
    write("ada/work.py", WORK)
    write("ada/bot.py", THINKER)
    return lambda **params: find_entrant(host, BotSpec("./ada", params))


@pytest.fixture
def decide(host):
    """Have a bot make one decision. Return its fault, if any, and its thinking time."""

    def decide(bot, **settings):
        ruleset = host.ruleset("pennies", options={"rounds": 1})
        bots = {0: bot, 1: find_entrant(host, BotSpec("random", {}))}
        runner = MatchRunner(bots, Secret.new("test"), MatchSettings(**settings))
        match = runner.play_one(Table(1, 1, ruleset, (0, 1)))
        return match.faults.get(0), runner.players[0].thinking.seconds

    return decide


@pytest.mark.slow
@pytest.mark.parametrize("how", ["compute", "in_threads", "in_children", "in_a_crowd"])
def test_waiting_for_a_core_is_not_charged(bot, decide, crowd, how):
    crowd()
    fault, thinking = decide(bot(how=how, seconds=0.3))
    assert fault is None
    assert thinking < 1


@pytest.mark.slow
def test_nor_in_the_sandbox_behind_the_relay(bot, decide, crowd, write, require):
    require("bwrap")
    source = """
        import json, sys, work
        print("{}")
        for turn in map(json.loads, sys.stdin):
            work.compute(0.3)
            print(json.dumps({"id": turn["id"], "label": turn["legal"][0]}))
    """
    write("ada/main.py", source)
    write("ada/bot.toml", 'run = "python main.py"\nprotocol = "lines"')
    crowd()
    assert decide(replace(bot(), confinement=Confinement()))[0] is None


@pytest.mark.slow
def test_nor_while_a_bot_starts(bot, decide, crowd, write):
    write("ada/bot.py", "import work\nwork.compute(0.4)\nchoose = lambda turn: turn.legal[0]")
    crowd()
    assert decide(bot(), start_seconds=3, move_seconds=20)[0] is None


@pytest.mark.slow
@pytest.mark.parametrize(("seconds", "builds"), [(0.3, True), (600, False)])
def test_nor_while_it_is_built(bot, crowd, seconds, builds):
    command = (sys.executable, "-S", "-c", f"import work; work.compute({seconds})")
    confinement = Confinement(sandbox=False, build_seconds=1)
    crowd()
    failure = build(replace(bot(), build=(command,), confinement=confinement), print)
    assert failure is None if builds else failure.endswith("did not finish within 1 s")


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_league_under_load_has_no_faults_and_warns(croupier, league, data, bot, crowd, workers):
    games = [{"id": "pennies", "options": {"rounds": 1}}]
    bots = {"ada": "./ada:how=compute,seconds=0.3", "bob": "random"}
    file = league(bots, games, meetings=2, move_seconds=1, plugins=[str(data / "odd_games.py")])
    crowd()
    done = croupier("league", "run", file, "--workers", workers)
    assert [match.get("faults") for match in croupier.exported()] == [None, None]
    assert done.stderr.count("heavy load") == 1


@pytest.mark.parametrize("is_loaded", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "how", ["sleep", "compute", "in_threads", "in_children", "in_a_crowd", "in_a_crowd_of_threads"]
)
def test_a_bot_that_overruns_still_times_out(bot, decide, crowd, how, is_loaded):
    if is_loaded:
        crowd()
    # The work is less than MAX_STRETCH limits, so a bot that was not charged for it could finish.
    fault, _ = decide(bot(how=how, seconds=1), move_seconds=0.1)
    assert fault.cause is Cause.TIMEOUT


def test_a_quick_answer_does_not_read_proc(monkeypatch):
    async def answer_at_once():
        async with time_limit(1, os.getpid()) as clock:
            clock.used()
            clock.reset()

    monkeypatch.setattr(load, "read_usage", pytest.fail)
    asyncio.run(answer_at_once())


@pytest.mark.slow
def test_without_schedstat_the_wait_is_charged(bot, decide, crowd, monkeypatch):
    read = usage._read
    monkeypatch.setattr(usage, "_read", lambda path: read(path.replace("schedstat", "missing")))
    crowd()
    fault, _ = decide(bot(how="compute", seconds=0.95))
    assert fault.cause is Cause.TIMEOUT


def test_a_process_is_read_whatever_its_name(tmp_path, wait_until):
    (program := tmp_path / "a) R (b").symlink_to(sys.executable)
    with subprocess.Popen([program, "-S", "-c", "input()"], stdin=subprocess.PIPE) as process:
        wait_until(lambda: not usage.read_usage(process.pid).threads[process.pid].is_runnable)
        assert usage.read_usage(process.pid).cpu_seconds > 0
        process.communicate(b"\n")
    assert usage.read_usage(process.pid) is None


@pytest.mark.parametrize("how", ["in_threads", "in_children"])
def test_the_cpu_time_of_those_that_have_ended_is_read(write, how):
    write("work.py", WORK)
    command = [sys.executable, "-S", "-u", "-c", f"import work; work.{how}(0.2); print(); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        read = usage.read_usage(process.pid)
        process.communicate(b"\n")
    assert read.cpu_seconds > 0.18  # The time of children is rounded down.


@pytest.fixture
def charged(monkeypatch):
    """Return the charge for 10 s in which each thread's totals went from nothing to those given."""

    def charged(*threads):
        cpu_seconds = sum(thread.cpu_seconds for thread in threads)
        readings = iter([Usage(0, 0, {}), Usage(10, cpu_seconds, dict(enumerate(threads)))])
        monkeypatch.setattr(load, "read_usage", lambda pid: next(readings))
        discount = load.LoadDiscount(pid=0, limit=1)
        discount.update(0)
        return 10 - discount.update(10)

    return charged


@pytest.mark.parametrize(
    ("threads", "seconds"),
    [
        pytest.param([(0, 0, False)], 10, id="asleep"),
        pytest.param([(1, 6, False)], 4, id="asleep after a wait"),
        pytest.param([(1, 0, True)], 1, id="in a wait that is not yet in the total"),
        pytest.param([(0, 4, False), (0, 4, False)], 2, id="waiting one after the other"),
        pytest.param([(1, 3, False)] * 4, 10, id="waiting only for each other"),
        pytest.param([(10, 0, True)] * 4, 10, id="on four cores"),
        pytest.param([(0, 0, True)], 10 / load.MAX_STRETCH, id="never given a core"),
    ],
)
def test_the_charge_is_cpu_time_and_sleep(charged, threads, seconds):
    assert charged(*(ThreadUsage(*each) for each in threads)) == pytest.approx(seconds)


def test_only_heavy_load_is_warned_of_and_only_once(charged, capsys):
    charged(ThreadUsage(5, 5))
    assert "heavy load" not in capsys.readouterr().err
    charged(ThreadUsage(1, 9))
    charged(ThreadUsage(1, 9))
    assert capsys.readouterr().err.count("heavy load") == 1
