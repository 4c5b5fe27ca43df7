"""Who is blamed for what, with real processes and sockets."""

import os
import signal
from pathlib import Path

import pytest

from croupier.bots.entrant import LaunchedBot
from croupier.engine.faults import Cause

HANG, EXIT = "bot_time.hang()", "os._exit(3)"


@pytest.fixture
def bot(write, manual_clock):
    def bot(failure, when="True", name="bot.py"):
        source = f"""
            import bot_time, os, pathlib, signal

            def first_time():
                return not pathlib.Path("failed").exists() and not pathlib.Path("failed").touch()

            def choose(turn):
                if {when}:
                    {failure}
                return turn.legal[0]
        """
        return str(write(name, source))

    return bot


def first(turn):
    return turn.legal[0]


def faults(played):
    return [(replay.match, f.seat, f.cause) for replay in played for f in replay.faults]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("failure", "cause", "detail"),
    [
        (HANG, Cause.TIMEOUT, "no answer within 1 s"),
        ("return 'fold'", Cause.ILLEGAL, "answered `fold`, which is not legal; it had bid 2"),
        ("return 'bid 1 1'", Cause.ILLEGAL, "answered `bid 1 1`, which is not legal"),
        (EXIT, Cause.CRASH, "exited with code 3"),
        ("os.kill(os.getpid(), signal.SIGKILL)", Cause.CRASH, "was ended by signal 9 (Killed)"),
        (None, Cause.DISCONNECTION, "closed its stream"),
    ],
)
def test_each_fault_in_each_seat(play, bot, raw_bot, seat, failure, cause, detail):
    bots = [first, first]
    bots[seat] = bot(failure) if failure else raw_bot("hang-up")
    [replay] = play("liars-dice", bots, move_seconds=1)
    [fault] = replay.faults
    assert fault[:3] == (seat, 3 + seat, cause)
    assert fault.detail.startswith(detail)
    assert (replay.places[seat], replay.places[1 - seat]) == (2, 1)


def test_two_faults_in_one_match_each_have_their_own_cause(play, bot):
    bots = [bot(EXIT, name="a.py"), "baseline", bot(HANG, name="b.py")]
    played = play("pig", bots, move_seconds=1)
    assert faults(played) == [(1, 0, Cause.CRASH), (1, 2, Cause.TIMEOUT)]
    assert played[0].places == (2, 1, 2)


@pytest.mark.parametrize(
    ("manner", "cause", "detail"),
    [
        ("garbage", Cause.DISCONNECTION, "sent bytes that are not a PlayRequest"),
        ("unknown-id", Cause.ILLEGAL, "answered id 9999, which is not an action"),
        ("blank", Cause.ILLEGAL, "answered with no action"),
        ("chatter", Cause.TIMEOUT, "no answer within 0.5 s"),
        ("wrong-token", Cause.CRASH, "exited with code 1 at start: UNAUTHENTICATED"),
    ],
)
def test_a_client_that_breaks_the_protocol(play, raw_bot, manner, cause, detail):
    limit = 0.5 if cause is Cause.TIMEOUT else 20
    [replay] = play("pennies", [raw_bot(manner), first], move_seconds=limit)
    assert replay.faults == [(0, 1, cause, detail)]


def test_a_second_answer_to_a_turn_is_ignored(play, raw_bot):
    assert faults(play("pennies", [raw_bot("repeat"), first], matches=3)) == []


def test_a_bot_that_never_connects_or_does_not_exist_costs_a_bounded_time(play):
    bots = [
        LaunchedBot("a", "", ("sleep", "600"), Path()),
        LaunchedBot("b", "", ("./nope",), Path()),
    ]
    asleep, missing = play("pennies", bots, start_seconds=0.2)[0].faults
    assert asleep[2:] == (Cause.TIMEOUT, "did not connect within 0.2 s")
    assert missing.cause is Cause.CRASH
    assert missing.detail == "could not be started: there is no program `./nope` to run"


@pytest.mark.parametrize(("failure", "cause"), [(EXIT, Cause.CRASH), (HANG, Cause.TIMEOUT)])
def test_a_failure_in_a_batch_costs_only_the_match_that_caused_it(play, bot, failure, cause):
    played = play("pennies", [bot(failure, "turn.match == 30"), first], matches=60, move_seconds=2)
    unbroken = play("pennies", [first, first], matches=60)
    assert faults(played) == [(30, 0, cause)]
    assert played.incidents == []
    assert played[:29] + played[30:] == unbroken[:29] + unbroken[30:]


def test_a_failure_that_does_not_recur_is_recorded_and_costs_nothing(play, bot):
    played = play("pennies", [bot(EXIT, "turn.match == 30 and first_time()"), first], matches=60)
    assert played == play("pennies", [first, first], matches=60)
    assert played.incidents == [(0, Cause.CRASH, "exited with code 3")]


def test_a_bot_that_dies_between_turns_is_restarted_without_blame(
    play, bot, wait_until, is_running
):
    def kill_it_once(turn):
        if Path("pids").exists():
            pid, supervisor = Path("pids").read_text().split()
            Path("pids").unlink()
            os.kill(int(pid), signal.SIGKILL)
            wait_until(lambda: not is_running(supervisor))
        return turn.legal[0]

    note = "pathlib.Path('pids').write_text(f'{os.getpid()} {os.getppid()}')"
    played = play("pennies", [bot(note, "first_time()"), kill_it_once])
    assert faults(played) == []
    assert [incident.cause for incident in played.incidents] == [Cause.CRASH]


def test_a_restarted_bot_that_keeps_state_is_given_its_earlier_turns(play, write, host):
    source = """
        import os, pathlib

        class Counter:
            turns = 0

            def choose(self, turn):
                self.turns += 1
                assert self.turns == turn.view.round["number"]
                if (turn.match, self.turns) == (20, 3) and not pathlib.Path("failed").exists():
                    pathlib.Path("failed").touch()
                    os._exit(3)
                return turn.legal[self.turns % 2]
    """
    played = play("pennies", [str(write("bot.py", source)), first], matches=40)
    assert faults(played) == []
    assert len(played.incidents) == 1


@pytest.mark.slow
def test_each_outcome_has_a_limit_of_its_own_and_none_is_lost(play, write):
    source = """
        import time

        def choose(turn):
            return turn.legal[-1]

        def finish(outcome):
            time.sleep(0.02)
            print(outcome.match)
    """
    played = play("liars-dice", [str(write("bot.py", source)), first], 300, move_seconds=1)
    assert (faults(played), played.incidents) == ([], [])
    assert sorted(map(int, played.output.split())) == list(range(1, 301))


def test_hanging_on_an_outcome_costs_one_restart_and_no_match(play, write, manual_clock):
    write(
        "bot.py",
        f"import bot_time\nchoose = lambda turn: turn.legal[0]\nfinish = lambda end: {HANG}",
    )
    played = play("pennies", ["bot.py", first], matches=30, move_seconds=1)
    assert faults(played) == []
    assert played.incidents == [
        (0, Cause.TIMEOUT, "no answer within 1 s while handling an outcome")
    ]
