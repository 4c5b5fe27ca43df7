import resource
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

BOTS = {"a": "random", "b": "random"}
COMMANDS = [
    ("league", "run", "league.toml", "--db"),
    ("league", "standings"),
    ("league", "close"),
    ("replay", "list"),
    ("replay", "show"),
    ("replay", "verify"),
    ("replay", "export"),
    ("play", "pig", "random", "random", "--db"),
]


def sql(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda db: db.write_text("my thesis"), "league.db"),
        (
            lambda db: (db.unlink(), sql(db, "PRAGMA journal_mode = WAL; CREATE TABLE t (x)")),
            "league.db is not a league database",
        ),
        (lambda db: sql(db, "PRAGMA user_version = 99"), "has format 99"),
        (lambda db: db.write_bytes(db.read_bytes()[:5000]), "the file is damaged"),
    ],
    ids=["text", "another database", "newer", "truncated"],
)
@pytest.mark.slow
def test_every_command_refuses_a_wrong_file_and_leaves_it_as_it_was(
    croupier, league, spoil, message
):
    croupier("league", "run", league(BOTS))
    spoil(db := Path("league.db"))
    before = db.read_bytes()
    for command in COMMANDS:
        assert message in croupier.refusal(*command, db)
        assert db.read_bytes() == before


def test_reading_a_missing_file_makes_none(croupier, tmp_path):
    for command in COMMANDS[1:-1]:
        assert "nope.db: no such file" in croupier.refusal(*command, "nope.db")
    assert list(tmp_path.iterdir()) == []


def test_a_database_needs_a_folder_and_cannot_be_one(croupier, league):
    assert "no folder a" in croupier.refusal("league", "run", league(BOTS), "--db", "a/b.db")
    assert "is a directory" in croupier.refusal("league", "run", league(BOTS), "--db", ".")


def test_a_path_is_never_read_as_a_uri(croupier, league):
    croupier("league", "run", league(BOTS), "--db", "a b?mode=ro#%41.db")
    assert croupier.json("league", "standings", "a b?mode=ro#%41.db")["matches"] == 4


def test_running_out_of_room_loses_nothing(croupier, league):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    file = league(BOTS, meetings=5000)
    done = croupier("league", "run", file, code=2, preexec_fn=limit_file_size)
    assert "free some disk space" in done.stderr
    result = croupier.json("league", "run", file)
    assert 0 < result["played"] < result["matches"] == 5000


def test_the_file_is_wal_with_a_format_and_keeps_a_plugins_source(croupier, league, data):
    croupier("league", "run", league(BOTS, plugins=[str(data / "odd_games.py")]))
    with closing(sqlite3.connect("league.db")) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
        assert db.execute("PRAGMA user_version").fetchone() == (4,)
        [[source]] = db.execute("SELECT source FROM plugins WHERE name = 'odd_games.py'")
    assert source == (data / "odd_games.py").read_bytes()
