"""A bot that keeps its limit never loses on time."""

import os
import signal
import time
from pathlib import Path


def test_a_batch_does_not_shorten_anyones_time(play, write):
    # Four turns take longer than one limit, and a quick answer must not wait behind a slow one.
    source = """
        import itertools, time
        pauses = itertools.cycle([0.3, 1.75])

        def choose(turn):
            time.sleep(next(pauses))
            return turn.legal[-1]
    """
    played = play("liars-dice", ["baseline", str(write("bot.py", source))], 4, move_seconds=2)
    assert [replay.faults for replay in played] == [[]] * 4
    assert played.incidents == []


def test_starting_is_not_on_the_clock(play, write):
    write("bot.py", "import time\ntime.sleep(3)\ndef choose(turn):\n    return turn.legal[0]")
    assert play("pennies", ["bot.py", "random"], move_seconds=1)[0].faults == []


def test_stopping_the_host_for_three_limits_costs_no_bot(croupier, write, wait_until):
    source = """
        import pathlib, time

        def choose(turn):
            pathlib.Path("thinking").touch()
            time.sleep(0.3)
            return turn.legal[-1]
    """
    host = croupier.start("play", "liars-dice", write("bot.py", source), "random", "--json")
    wait_until(Path("thinking").exists)
    host.send_signal(signal.SIGSTOP)
    time.sleep(3)
    host.send_signal(signal.SIGCONT)
    output, _ = host.communicate()
    assert host.returncode == 0
    assert '"faults"' not in output


def test_more_thinkers_than_cores_costs_no_bot(croupier, write, league):
    # Eight of these at once on one core would each take more than twice the limit.
    source = """
        import time

        def choose(turn):
            done = time.process_time() + 0.3
            while time.process_time() < done:
                pass
            return turn.legal[-1]
    """
    write("bot.py", source)
    bots = {f"bot{number}": "bot.py" for number in range(8)}
    file = league(bots, [{"id": "pig", "seats": 8}], meetings=1, move_seconds=1.0, step_limit=6)
    one_core = {min(os.sched_getaffinity(0))}
    result = croupier.json(
        "league", "run", file, preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    )
    assert result["decisions"] >= 16
    assert result["incidents"] == []
    assert [row["faults"] for row in result["games"][0]["standings"]] == [0] * 8
