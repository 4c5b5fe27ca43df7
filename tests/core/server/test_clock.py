"""A bot that keeps its limit never loses on time."""

import asyncio
import os
import selectors
import signal
import time
from contextlib import suppress
from pathlib import Path

import pytest

from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.dice import Secret
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.server.clock import time_limit


def test_a_batch_does_not_shorten_anyones_time(play, write, manual_clock):
    # Four turns take longer than one limit, and a quick answer must not wait behind a slow one.
    source = """
        import bot_time, itertools
        pauses = itertools.cycle([0.1, 0.39])

        def choose(turn):
            bot_time.await_reset()
            bot_time.spend(next(pauses))
            return turn.legal[-1]
    """
    played = play("liars-dice", ["baseline", str(write("bot.py", source))], 4, move_seconds=0.4)
    assert [replay.faults for replay in played] == [[]] * 4
    assert played.incidents == []


def test_starting_is_not_on_the_clock(play, write, manual_clock):
    write("bot.py", "import bot_time\nbot_time.spend(3)\nchoose = lambda turn: turn.legal[0]")
    assert play("pennies", ["bot.py", "random"], move_seconds=1)[0].faults == []


def test_stopping_the_host_for_three_limits_costs_no_bot(croupier, write, wait_until):
    source = """
        import pathlib, time

        def choose(turn):
            pathlib.Path("thinking").touch()
            while not pathlib.Path("stopped").exists():
                time.sleep(0.01)
            return turn.legal[-1]
    """
    host = croupier.start(
        "play", "liars-dice", write("bot.py", source), "random", "--in-order", "--json"
    )
    wait_until(Path("thinking").exists)
    host.send_signal(signal.SIGSTOP)
    Path("stopped").touch()
    time.sleep(3 * MatchSettings.move_seconds)
    host.send_signal(signal.SIGCONT)
    output, _ = host.communicate()
    assert host.returncode == 0
    assert '"faults"' not in output


THINKER = """
    import time

    def choose(turn, seconds):
        done = time.thread_time() + seconds
        while time.thread_time() < done:
            pass
        return turn.legal[-1]
"""


@pytest.fixture
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.slow
def test_more_thinkers_than_cores_costs_no_bot(host, write, one_core):
    # Four of these at once on one core would each take longer than the limit.
    thinker = BotSpec(str(write("bot.py", THINKER)), {"seconds": 0.7})
    specs = [BotSpec("random", {}), *[thinker] * 4]
    bots = {id: find_entrant(host, spec) for id, spec in enumerate(specs)}
    ruleset = host.ruleset("pennies", options={"rounds": 2})
    tables = [Table(id, id, ruleset, (id, 0)) for id in (1, 2, 3, 4)]
    runner, faults = MatchRunner(bots, Secret.new("test"), MatchSettings(move_seconds=2.2)), []
    runner.play(tables, lambda match: faults.append(match.faults))
    assert faults == [{}] * 4


class SkippingLoop(asyncio.SelectorEventLoop):
    """An event loop that moves its own time on, where another would wait."""

    def __init__(self):
        self.now, selector = 0.0, selectors.DefaultSelector()
        selector.select = self._skip
        super().__init__(selector)

    def time(self):
        return self.now

    def _skip(self, seconds):
        self.now += seconds
        return []


def seconds_to_run_out(limit, monkeypatch, *, computing=False, stall=0):
    async def wait():
        loop = asyncio.get_running_loop()
        monkeypatch.setattr(time, "thread_time", lambda: loop.now * computing)
        with suppress(TimeoutError):
            async with time_limit(limit):
                loop.now += stall
                await asyncio.sleep(60)
        return loop.now

    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        return runner.run(wait())


@pytest.mark.parametrize("stall", [0, 5])
def test_the_clock_runs_out_just_after_the_limit_and_leaves_out_a_stall(monkeypatch, stall):
    assert 0.5 < seconds_to_run_out(0.5, monkeypatch, stall=stall) - stall < 0.65


def test_the_clock_slows_while_the_host_computes_but_still_runs_out(monkeypatch):
    assert 4 * 0.5 < seconds_to_run_out(0.5, monkeypatch, computing=True) < 5 * 0.5
