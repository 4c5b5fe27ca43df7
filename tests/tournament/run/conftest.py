import json
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest


@pytest.fixture
def handshake(league, data):
    """Write a league of `handshake`, given each bot's parameters. See `handshake_bot.py`."""

    def handshake(kinds, seats=2, trusted=True, **keys):
        for name in ("handshake.py", "handshake_bot.py"):
            if not Path(name).exists():
                shutil.copy(data / name, name)
        bots = {
            name: {"use": f"handshake_bot.py:kind={kind}", "trusted": trusted}
            for name, kind in kinds.items()
        }
        games = [{"id": "handshake", "seats": seats}]
        return league(bots, games, plugins=["handshake.py"], **keys)

    return handshake


@pytest.fixture
def outcomes():
    """Count the matches that count, by their seats' bots and their seats' faults."""

    def outcomes(db="league.db"):
        query = (
            "SELECT json_group_array(bot), json_group_array(fault)"
            " FROM (SELECT * FROM results ORDER BY match_id, seat) GROUP BY match_id"
        )
        with closing(sqlite3.connect(db)) as connection:
            rows = connection.execute(query)
            return Counter(tuple(tuple(json.loads(each)) for each in row) for row in rows)

    return outcomes


@pytest.fixture
def faults_by_rival(outcomes):
    """Count one bot's faults, by the other bots at the table and the cause."""

    def faults_by_rival(bot, db="league.db"):
        counts = Counter()
        for (bots, causes), times in outcomes(db).items():
            if bot in bots and (cause := causes[bots.index(bot)]):
                counts[(*sorted(set(bots) - {bot}), cause)] += times
        return counts

    return faults_by_rival
