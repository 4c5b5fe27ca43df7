"""The compiled modules and the plain ones that they are built from do the same."""

import dataclasses
import inspect
import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from croupier import Choice, Host, Roll, State
from croupier.match.loop import IS_COMPILED


@pytest.fixture
def plain(root):
    """The environment in which a process, and any bot that it launches, runs the source files."""
    if not IS_COMPILED:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("this install is not compiled")
    folders = [str(root / folder) for folder in ("core", "plugins", "tournament")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(folders)}


def rows(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT * FROM matches ORDER BY id").fetchall()


def test_plugins_says_which_is_in_use(croupier, plain):
    assert "The match loop is compiled." in croupier("plugins").stdout
    assert "The match loop is plain Python." in croupier("plugins", env=plain).stdout
    assert [each["name"] for each in croupier.json("plugins") if each["compiled"]] == ["core"]
    assert not any(each["compiled"] for each in croupier.json("plugins", env=plain))


def test_both_store_identical_matches_of_every_game(croupier, league, write, plain):
    write(
        "erratic.py",
        """
        from zlib import crc32
        def choose(turn):
            if turn.seed % 400 == 0:
                return "nonsense" if turn.seed % 800 else 1 / 0
            return turn.legal[(turn.seed + crc32(str(turn.view).encode())) % len(turn.legal)]
        """,
    )
    bots = {"launched": "erratic.py", "trusted": {"use": "erratic.py", "trusted": True}}
    bots |= dict.fromkeys("abc", "random")
    games = [{"id": game} for game in filter(Host().accepts_defaults, Host().names("game"))]
    games += [{"id": "liars-dice", "rules": ["perudo"], "seats": 3, "options": {"dice": 12}}]
    file = league(bots, games, meetings=6, step_limit=150, move_seconds=60, seed="both")
    compiled = croupier.json("league", "run", file, "--db", "compiled.db", "--workers", 1)
    croupier("league", "run", file, "--db", "plain.db", "--workers", 1, env=plain)
    assert rows("compiled.db") == rows("plain.db")
    assert len(compiled["games"]) == len(games)
    assert any(game["stopped"] for game in compiled["games"])
    faulty = {r["bot"] for game in compiled["games"] for r in game["standings"] if r["faults"]}
    assert faulty == {"launched", "trusted"}


def test_a_pickle_from_either_loads_in_the_other(host, plain):
    state = State(host.ruleset("pig"))
    Path("state").write_bytes(pickle.dumps(state))
    code = "import pickle; s = pickle.load(open('state', 'rb')); s.roll((4, 3))"
    code += "; f = open('state', 'wb'); pickle.dump(s, f); f.close()"
    subprocess.run([sys.executable, "-c", code], env=plain, check=True)
    state = pickle.loads(Path("state").read_bytes())
    state.choose("hold")
    assert state.game.banks == [7, 0]


@pytest.mark.parametrize(
    ("wait", "signature"),
    [
        (Roll(1, 2, print), "(seat, dice, then, sides=6, seen_by=None, tag=None)"),
        (Choice(1, (), print), "(seat, legal, then, seen_by=None, tag=None)"),
    ],
)
def test_a_wait_is_a_dataclass_either_way(wait, signature):
    hidden = dataclasses.replace(wait, seen_by=[1])
    assert hidden != wait
    wait.seen_by = [1]
    assert hidden == wait
    assert repr(wait).startswith(f"{type(wait).__name__}(seat=1, ")
    assert str(inspect.signature(type(wait))) == signature
