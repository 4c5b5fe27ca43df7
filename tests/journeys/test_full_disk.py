"""A league on a small disk of its own, which really fills."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = """
    head -c "$1" /dev/zero > disk/ballast
    "$0" -m croupier league run league.toml --db disk/league.db --workers 1; echo $? > code
    rm disk/ballast
    "$0" -m croupier league run league.toml --db disk/league.db --workers 1 --json > result &&
    "$0" -m croupier replay export disk/league.db
"""
DISK = 16 * 2**20


@pytest.mark.slow
@pytest.mark.parametrize(
    ("room", "some_stored"),
    # The last holds one pair's matches, which a fast machine stores at once, but not every pair's.
    [(0, False), (30_000, False), (110_000, False), (600_000, True)],
)
def test_a_full_disk_is_named_and_changes_no_result(
    croupier, league, write, require, room, some_stored
):
    write("bot.py", "def choose(turn): print('hello'); return turn.rng.choice(turn.legal)")
    file = league(
        {"a": "bot.py", "b": "random", "c": "baseline"}, meetings=1200 if some_stored else 4
    )
    Path("disk").mkdir()
    small_disk = ["--dev-bind", "/", "/", "--size", DISK, "--tmpfs", Path("disk").absolute()]
    command = [require("bwrap"), *small_disk, "sh", "-c", SCRIPT, sys.executable, DISK - room]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert (done.returncode, Path("code").read_text()) == (0, "2\n"), done.stderr
    assert "Traceback" not in done.stderr
    [error] = [line for line in done.stderr.splitlines() if line.startswith("error:")]
    assert "space" in error
    result = json.loads(Path("result").read_text())
    assert (result["played"] < result["matches"]) == some_stored
    croupier("league", "run", file, "--workers", 1)
    assert list(map(json.loads, done.stdout.splitlines())) == croupier.exported()
