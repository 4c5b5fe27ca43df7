import os
import signal
import uuid
from contextlib import suppress
from pathlib import Path

import pytest

from croupier.engine.dice import Secret

# A child, a grandchild, and a daemon that leaves the session and loses its parent.
PARENT = """
    import subprocess, time

    NAP = "sh -c 'echo; sleep 600; :' MARK"
    script = f"{NAP} & (setsid {NAP} &); wait"
    child = subprocess.Popen(["sh", "-c", script, "MARK"], stdout=subprocess.PIPE)
    child.stdout.read(2)

    def choose(turn, pause=0):
        if pause:
            subprocess.run(["sh", "-c", "sleep 600; :", "MARK-thinking"])
        return turn.legal[-1]
"""


@pytest.fixture(params=["off", "required"])
def sandbox(request, require):
    if request.param == "required":
        require("bwrap")
    return request.param


def processes_with(mark):
    """Find processes by their command line, because a sandbox has process ids of its own."""
    found = []
    for line in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [line.parent.name] * (mark.encode() in line.read_bytes())
    return found


@pytest.mark.parametrize("stop", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_no_descendant_outlives_the_host(croupier, write, league, wait_until, sandbox, stop):
    mark = uuid.uuid4().hex
    write(f"{mark}.py", PARENT.replace("MARK", mark))
    bots = {"a": f"{mark}.py:pause={int(bool(stop))}", "b": "random"}
    file, temporary = league(bots, move_seconds=600, sandbox=sandbox), write("t/.keep", "").parent
    host = croupier.start("league", "run", file, env=os.environ | {"TMPDIR": temporary.absolute()})
    if stop:
        wait_until(lambda: processes_with(f"{mark}-thinking"))
        assert len(processes_with(mark)) >= 6
        host.send_signal(stop)
    _, errors = host.communicate()
    assert host.returncode == {None: 0, signal.SIGKILL: -9}.get(stop, 130)
    assert "Traceback" not in errors
    wait_until(lambda: not processes_with(mark))
    assert not list(temporary.glob("croupier-bot-*"))


def test_a_bot_that_prints_50_mb_finishes_and_its_log_keeps_the_end(
    croupier, write, league, sandbox
):
    source = """
        import os, sys

        def choose(turn):
            return turn.legal[-1]

        def finish(outcome):
            sys.stdout.buffer.write(b"\\xff" * 12_500_000)
            print("done with", outcome.match)
    """
    write("bot.py", source)
    file = league({"loud": "bot.py", "b": "random"}, sandbox=sandbox)
    result = croupier.json("league", "run", file)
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
