import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from scripted_season import ScriptedSeason

from croupier import InputError
from croupier_tournament.store.queries import Store
from croupier_tournament.store.season_rows import Final

DAMAGE = """
UPDATE bots SET sits_out = '7'
UPDATE bots SET sits_out = '[[]]'
UPDATE teams SET extension = 1e300
UPDATE teams SET name = x'00' WHERE id = 1
UPDATE uploads SET at = 'noon'
UPDATE uploads SET at = -9e999
UPDATE uploads SET team = 99 WHERE id = 1
UPDATE uploads SET version = -1
UPDATE uploads SET rulesets = '[]'
UPDATE uploads SET rulesets = '{'
UPDATE uploads SET file_name = '../bot.py'
UPDATE uploads SET digest = '..'
UPDATE upload_files SET content = x'00'
UPDATE upload_files SET content = 'code'
DELETE FROM upload_files
UPDATE notices SET event = 'left'
UPDATE notices SET at = 1e18
INSERT INTO match_times VALUES (1, 1 << 62)
UPDATE ratings SET high = 9e999
UPDATE ratings SET ruleset = 9
UPDATE ratings SET at = 1e18
UPDATE days SET day = '2027-02-30'
UPDATE days SET day = NULL
UPDATE days SET standings = substr(standings, 1, length(standings) - 1)
UPDATE days SET standings = x'789c8b8e0500011500b9'
UPDATE finals SET secret_hash = NULL
UPDATE finals SET at = 1e18
DROP TABLE finals
"""


@pytest.fixture
def season():
    season = ScriptedSeason()
    season.play([season.enter("ants"), season.enter("bees")], [6, 4])
    season.record(1e9)
    with season.writing() as store:
        store.add_notice(1e9, season.teams["cats"], "withdrawn", "They left the course.")
        store.record_final(Final("hash", 1e9, None))
    return season


def test_nonsense_in_a_seasons_tables_is_reported(season):
    with Store.reading(season.db) as store:
        assert store.last_match() == 10
    for change in DAMAGE.strip().splitlines():
        with closing(sqlite3.connect(shutil.copy(season.db, "copy.db"))) as db:
            db.executescript(f"PRAGMA synchronous = OFF; {change}")
        with (
            pytest.raises(InputError, match=r"^copy\.db: .* the file is damaged, so restore it"),
            Store.reading(season.db.with_name("copy.db")),
        ):
            pytest.fail(f"{change} was not noticed")


def test_the_documented_queries_on_a_season(season, root):
    page = (root / "docs/database.md").read_text()
    handed_in, code = re.findall(r"```sql\n(.*?)```", page, re.DOTALL)[2:]
    season.accept("bees", b"newer")
    with closing(sqlite3.connect(season.db)) as db:
        rows = [row[:3] for row in db.execute(handed_in)]
        assert rows == [("cats", None, 0), ("ants", 1, 0), ("bees", 2, 0)]
        rows = [row[1:] for row in db.execute(code)]
        assert rows == [("ants", "bot.py", b"code"), ("bees", "bot.py", b"newer")]
