import signal
from pathlib import Path

import pytest

from croupier.dice import Secret

PARENT = """
    import os, pathlib, subprocess, time

    child = subprocess.Popen(["sh", "-c", "sleep 600 & echo $!; wait"], stdout=subprocess.PIPE)
    with open("pids", "a") as pids:
        print(os.getpid(), child.pid, int(child.stdout.readline()), file=pids)

    def choose(turn, pause=0):
        pathlib.Path("thinking").touch()
        time.sleep(pause)
        return turn.legal[-1]
"""


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_descendant_outlives_the_host(croupier, write, league, wait_until, is_running, stop):
    write("bot.py", PARENT)
    file = league({"a": f"bot.py:pause={600 if stop else 0}", "b": "random"}, move_seconds=600)
    host = croupier.start("league", "run", file)
    if stop:
        wait_until(Path("thinking").exists)
        assert all(map(is_running, Path("pids").read_text().split()[-3:]))
        host.send_signal(stop)
    _, errors = host.communicate()
    assert host.returncode == {None: 0, signal.SIGKILL: -9}.get(stop, 130)
    assert "Traceback" not in errors
    wait_until(lambda: not any(map(is_running, Path("pids").read_text().split())))


def test_a_bot_that_prints_50_mb_finishes_and_its_log_keeps_the_end(croupier, write, league):
    source = """
        import os, sys

        def choose(turn):
            return turn.legal[-1]

        def finish(outcome):
            sys.stdout.buffer.write(b"\\xff" * 12_500_000)
            print("done with", outcome.match)
    """
    write("bot.py", source)
    result = croupier.json("league", "run", league({"loud": "bot.py", "b": "random"}))
    log = Path("league.logs/loud.log").read_bytes()
    assert [row["faults"] for row in result["games"][0]["standings"]] == [0, 0]
    assert len(log) == 1_000_000
    assert log[-13:-2] == b"\xffdone with "


def test_nothing_that_a_bot_is_started_with_gives_away_the_dice(croupier, write, league):
    write(
        "bot.py", "import os, sys\nprint(os.environ, sys.orig_argv)\nchoose = lambda turn: 'hold'"
    )
    croupier("league", "run", league({"spy": "bot.py", "b": "random"}, seed="open sesame"))
    log = Path("league.logs/spy.log").read_text()
    assert "CROUPIER_TOKEN" in log
    assert "sesame" not in log
    assert Secret.new("open sesame").key.hex() not in log
