import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import pytest

WHIMSICAL = """
    import os, time
    from pathlib import Path

    def choose(turn, pids="", doze=0.0):
        if pids:
            Path(pids, str(os.getpid())).touch()
        time.sleep(doze)
        return turn.rng.choice(turn.legal[:3] + turn.legal[-1:])
"""


@pytest.fixture
def stored():
    def stored(db="league.db"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True)) as c:
            return c.execute("SELECT * FROM matches").fetchall()
        return []

    return stored


@pytest.fixture
def mixed_league(league, write, pig_rule):
    """Every kind of bot, a plugin in a file, and a bot that earns a suspension midway."""
    write("bot.py", WHIMSICAL)
    write("folder/words.py", "LAST = -1")
    write("folder/bot.py", "import words\ndef choose(turn):\n    return turn.legal[words.LAST]")
    write("bad.py", "def choose(turn):\n    return turn.legal[-1] if turn.match < 150 else 'x'")
    bots = {
        "built-in": "baseline",
        "trusted": {"use": "bot.py", "trusted": True},
        "launched": "folder",
        "bad": {"use": "bad.py", "trusted": True},
    }
    games = [{"id": "pig", "rules": ["d8"], "options": {"goal": 30}}, {"id": "liars-dice"}]
    return league(bots, games, meetings=60, plugins=[pig_rule("d8", "sides = 8")])


@pytest.fixture
def slow_league(league, write):
    """It lasts a few seconds, and each process that plays leaves its id in the folder `pids`."""
    write("bot.py", WHIMSICAL)
    (pids := Path("pids").absolute()).mkdir()
    bots = {"a": {"use": f"bot.py:pids={pids},doze=0.002", "trusted": True}, "b": "random"}
    return league(bots, [{"id": "liars-dice"}], meetings=1000)
