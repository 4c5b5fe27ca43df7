"""A league's builds run side by side. They have no sandbox here, and signal through files."""

import re
import shutil
import signal
from pathlib import Path

import pytest

from croupier.launch import build
from croupier.system import usable_cores

pytestmark = pytest.mark.skipif(usable_cores() < 2, reason="one core builds one bot at a time")

PRELUDE = """
import os, sys, time
from pathlib import Path

shared = Path({shared!r})

def wait_for(name):
    while not (shared / name).exists():
        time.sleep(0.01)

with (shared / {name!r}).open("a") as file:
    print(os.getpid(), file=file)
"""


@pytest.fixture
def submission(write):
    """Write a bot whose build adds its process id to shared/NAME, and then runs `script`."""
    (shared := Path("shared").absolute()).mkdir()

    def submission(name, script=""):
        write(f"{name}/make.py", PRELUDE.format(shared=str(shared), name=name) + script)
        write(f"{name}/bot.py", "def choose(turn): return turn.legal[-1]")
        write(f"{name}/bot.toml", 'build = "python make.py"\nrun = "python -m croupier.sdk bot.py"')
        return name

    return submission


def pids(name):
    path = Path("shared", name)
    return path.read_text().split() if path.exists() else []


def building(done):
    return re.findall(r"building +bot=(\w+)", done.stderr)


def test_builds_overlap_and_are_reported_in_order(croupier, league, submission):
    # `a` cannot end until `c` has begun, and on two cores `c` cannot begin until `b` has ended.
    bots = {
        "a": submission("a", "wait_for('c'); print('from a')"),
        "b": submission("b", "wait_for('a'); sys.exit('from b')"),
        "c": submission("c"),
    }
    done = croupier("league", "run", league(bots, build_seconds=60), "--json")
    assert building(done) == ["a", "b", "c"]
    assert "did not build: `python make.py` exited with code 1: from b" in done.stdout
    assert {tuple(sorted(match["bots"])) for match in croupier.exported()} == {("a", "c")}
    assert [Path(f"league.logs/{n}.log").read_text() for n in "ab"] == ["from a\n", "from b\n"]


def test_identical_submissions_share_one_build(croupier, league, submission):
    shutil.copytree(submission("a"), "twin")
    done = croupier("league", "run", league({"a": "a", "twin": "twin"}), "--json")
    assert building(done) == ["a"]
    assert len(pids("a")) == 1
    assert [match.get("faults") for match in croupier.exported()] == [None] * 4


def test_a_build_that_runs_out_of_time_beside_another_is_tried_alone(
    croupier, league, submission, monkeypatch
):
    class Clock:
        """Runs out once both first attempts are under way, and in the second attempt of `b`."""

        def __init__(self, pid, limit):
            pass

        def update(self, elapsed):
            if self not in clocks:
                clocks.append(self)
            if self in clocks[:2]:
                is_late = len(clocks) == 2 and pids("a") and pids("b")
            else:
                is_late = len(pids("b")) == 2
            return elapsed - (100 if is_late else 0)

    clocks = []
    monkeypatch.setattr(build, "LoadDiscount", Clock)
    once = "Path('litter').touch(exist_ok=False)\n"
    once += "if len((shared / 'a').read_text().split()) == 1: wait_for('never')"
    bots = {"a": submission("a", once), "b": submission("b", "wait_for('never')")}
    shutil.copytree("a", "twin")
    done = croupier("league", "run", league(bots | {"twin": "twin"}, build_seconds=60), "--json")
    assert (len(pids("a")), len(pids("b"))) == (2, 2)
    assert "did not finish within 60 s" in done.stdout
    assert {tuple(sorted(match["bots"])) for match in croupier.exported()} == {("a", "twin")}


def test_ctrl_c_ends_the_builds_and_starts_no_more(
    croupier, league, submission, wait_until, is_running
):
    names = [f"bot{number}" for number in range(usable_cores() + 1)]
    bots = {name: submission(name, "wait_for('never')") for name in names}
    runner = croupier.start("league", "run", league(bots))
    wait_until(lambda: all(map(pids, names[:-1])))
    runner.send_signal(signal.SIGINT)
    assert "Traceback" not in runner.communicate()[1]
    assert runner.returncode == 130
    assert not any(is_running(pid) for name in names for pid in pids(name))
    assert pids(names[-1]) == []
    assert list(Path("league.bots").glob("*.built")) == []
