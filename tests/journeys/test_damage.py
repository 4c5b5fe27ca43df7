import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from croupier import Host, InputError
from croupier.cli.main import application
from croupier_tournament import read_replays, read_standings, run_league
from croupier_tournament.store.queries import Store

PAGE = 4096
DB = Path("league.db")
COMMANDS = [
    "league run league.toml --db league.db",
    "league plan league.toml --db league.db",
    "league standings league.db",
    "league close league.db",
    "league handback league.db --out out",
    "serve served.toml --port 0 --db league.db",
    "replay list league.db",
    "replay show league.db",
    "replay verify league.db",
    "replay export league.db",
    "replay ask league.db 1 2 random",
    "review league.db a",
    "report league.db --out out",
    "web league.db --port 0",
    "play pig random random --db league.db",
    "duel pig random baseline --matches 2 --db league.db",
]


@pytest.fixture
def sound(league):
    """The bytes of a league whose file now asks for more matches, so that a run would write."""
    bots = {"a": "random", "b": "baseline"}
    run_league(league(bots, meetings=300))
    league(bots | {"c": {"remote": True}}).rename("served.toml")
    league(bots, meetings=400)
    return DB.read_bytes()


@pytest.fixture
def refused_by_all():
    host = Host()
    command = application(host, host.names("command"))

    def refused_by_all(content):
        DB.write_bytes(content)
        for line in COMMANDS:
            with pytest.raises(InputError, match=r"^league\.db\b.*(damaged|is not)[^\n]*$"):
                command(line.split(), obj=host, standalone_mode=False)
            assert DB.read_bytes() == content, line
        assert not Path("out").exists()

    return refused_by_all


def test_a_file_cut_anywhere_is_reported_and_untouched(sound, refused_by_all):
    for size in (16, 80, PAGE, 3 * PAGE + 1, 15 * PAGE, len(sound) - PAGE, len(sound) - 1):
        refused_by_all(sound[:size])


@pytest.mark.parametrize("filling", [bytes, random.Random(1).randbytes], ids=["zeros", "noise"])
def test_an_overwritten_page_is_reported_and_untouched(sound, refused_by_all, filling):
    pages = len(sound) // PAGE
    for page in (1, 3, 5, 8, 10, 12, pages // 2, pages - 1):
        refused_by_all(sound[: page * PAGE] + filling(PAGE) + sound[(page + 1) * PAGE :])
    refused_by_all(sound[:100] + filling(PAGE - 100) + sound[PAGE:])


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE settings SET key = 'nbme' WHERE key = 'name'",
        "UPDATE settings SET value = '[]' WHERE key = 'move_seconds'",
        "UPDATE rulesets SET seats = 0",
        "UPDATE rulesets SET secret = zeroblob(99)",
        "UPDATE bots SET games = '7'",
        "UPDATE bots SET id = 1 << 62 WHERE id = 1",
        "UPDATE matches SET id = 1 << 62 WHERE id = 1",
        "PRAGMA writable_schema = ON;"
        " UPDATE sqlite_master SET sql = replace(sql, ' scores', x'a0' || 'scores')",
        "UPDATE rounds SET repeated = 'x'",
        "UPDATE rounds SET ruleset = 9",
    ],
)
def test_nonsense_in_a_small_table_is_reported_and_untouched(sound, refused_by_all, change):
    with closing(sqlite3.connect(DB)) as db:
        db.executescript(change)
    refused_by_all(DB.read_bytes())


@pytest.mark.parametrize("column", ["bots", "places", "scores", "faults"])
def test_nonsense_in_a_match_is_reported_by_whatever_reads_it(league, column):
    run_league(league({"a": "random", "b": "random"}))
    host = Host()
    command = application(host, host.names("command"))
    for value in ("7", "[1]", "[[1],[1]]", "[" * 5000, b"\xff"):
        with closing(sqlite3.connect(DB)) as db, db:
            db.execute(f"UPDATE matches SET {column} = ? WHERE id = 4", [value])
        for words in ("replay list", "replay show", "replay export", "report --out out"):
            with pytest.raises(
                InputError, match=r"^league\.db.*; .*restore (it|the file) from a copy$"
            ):
                command([*words.split(), "league.db"], obj=host, standalone_mode=False)


def leave_a_log():
    """Make the files as a killed run leaves them."""
    with Store.writing(DB) as store:
        with store.transaction():
            store.update_settings({"name": "logged"})
        shutil.copy("league.db-wal", "log")
        before = DB.read_bytes()
    DB.write_bytes(before)
    return Path("log").rename("league.db-wal")


def test_a_killed_runs_log_is_not_written_into_a_damaged_file(sound, refused_by_all):
    log = leave_a_log()
    logged = log.read_bytes()
    refused_by_all(sound[:-PAGE] + bytes(PAGE))
    assert log.read_bytes() == logged
    DB.write_bytes(sound)
    assert read_standings(DB)["name"] == "logged"
    assert not log.exists()


def test_opening_a_league_again_keeps_this_processs_locks(sound):
    # A process that finds no lock takes itself for the last, and removes the log as it leaves.
    visit = "import sqlite3; sqlite3.connect('league.db').execute('SELECT 1 FROM bots').fetchall()"
    with Store.writing(DB) as store:
        with store.transaction():
            store.update_settings({"name": "first"})
        read_standings(DB)
        subprocess.run([sys.executable, "-c", visit], check=True)
        assert Path("league.db-wal").exists()


def test_a_network_disk_holds_only_leagues_at_rest(sound, write, monkeypatch, tmp_path):
    proc = str(write("proc/self/mounts", f"files:/home {tmp_path} nfs4 rw 0 0\n").parents[1])
    with monkeypatch.context() as patch:
        patch.setattr(psutil, "PROCFS_PATH", proc)
        for db in (DB, "new.db"):
            with pytest.raises(InputError, match=r"on a network disk \(nfs4\).*--db"):
                run_league("league.toml", db)
        replays = read_replays(DB)
        assert next(replays).match == 1
        assert sorted(map(str, Path().glob("*.db*"))) == ["league.db", "league.db.lock"]
        replays.close()
        assert DB.read_bytes() == sound
    leave_a_log()
    monkeypatch.setattr(psutil, "PROCFS_PATH", proc)
    with pytest.raises(InputError, match="once its run has ended"):
        read_standings(DB)


def test_an_old_sqlite_is_named(league, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(InputError, match=r"a database needs 3\.35"):
        run_league(league({"a": "random", "b": "random"}))
    assert not DB.exists()
