import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from croupier_tournament.store import migrations

# Runs the migrations, and is killed as it begins the statement whose number is its argument.
KILLED_MIGRATION = """
import itertools, os, signal, sqlite3, sys
from croupier_tournament.store.migrations import migrate

db, count = sqlite3.connect("league.db"), itertools.count(1)
db.execute("PRAGMA cache_size = 0")  # Each page is written at once.
db.set_trace_callback(lambda _: next(count) == int(sys.argv[1]) and os.kill(os.getpid(), 9))
migrate(db)
"""


@pytest.fixture(autouse=True)
def league_of_format_1(data, in_an_empty_folder):
    shutil.copytree(data / "format-1-submissions", ".", dirs_exist_ok=True)


def contents():
    with closing(sqlite3.connect("league.db")) as db:
        return migrations.format_of(db), list(db.iterdump())


def schema(path):
    with closing(sqlite3.connect(path)) as db:
        return sorted(db.execute("SELECT name, sql FROM sqlite_master"))


def test_reading_an_old_format_changes_nothing(croupier):
    before = {path: path.read_bytes() for path in Path().glob("league.db*")}
    for command in ("league standings", "replay list", "replay verify", "replay export"):
        croupier(*command.split(), "league.db")
    croupier("league", "handback", "league.db", "--out", "back")
    croupier("report", "league.db", "--out", "site")
    assert {path: path.read_bytes() for path in Path().glob("league.db*")} == before


def test_a_migrated_file_has_the_schema_of_a_new_one_and_the_results_that_it_had(croupier):
    before = croupier.json("league", "standings", "league.db")
    croupier("league", "close", "league.db")
    croupier("play", "pig", "random", "random", "--db", "new.db")
    assert contents()[0] == migrations.FORMAT
    assert schema("league.db") == schema("new.db")
    assert croupier.json("league", "standings", "league.db") == before | {"closed": True}


@pytest.mark.slow
def test_a_migration_that_is_killed_at_any_statement_leaves_the_file_as_it_was(croupier):
    before, statement = contents(), 1
    while code := subprocess.call([sys.executable, "-c", KILLED_MIGRATION, str(statement)]):
        assert code == -signal.SIGKILL
        assert croupier.json("league", "standings", "league.db")["matches"] == 20
        assert contents() == before
        statement += 1
    assert statement > 6
    assert contents()[0] == migrations.FORMAT
