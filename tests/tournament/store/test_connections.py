"""Databases that their reader may not write to, and the files that SQLite keeps beside them."""

import ctypes
import os
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from croupier import InputError
from croupier_tournament.store import connections, database

DB, WAL, SHM = (Path(f"kept/league.db{suffix}") for suffix in ("", "-wal", "-shm"))
STANDINGS, CLOSE = ("league", "standings", DB), ("league", "close", DB)
RENAME = "UPDATE bots SET name = 'renamed' WHERE id = (SELECT max(id) FROM bots)"
ANOTHER_USER = 54321
PR_SET_SECUREBITS, SECBIT_NOROOT = 28, 1

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")


@pytest.fixture(autouse=True)
def league_of_format_1(data, in_an_empty_folder):
    DB.parent.mkdir()
    shutil.copyfile(data / "format-1/league.db", DB)
    yield
    DB.parent.chmod(0o755)


@pytest.fixture
def unprivileged(croupier):
    """Run a command for which permissions hold. Root keeps its id and gives up its capabilities."""
    prctl = ctypes.CDLL(None).prctl

    def give_up_capabilities():
        assert os.geteuid() != 0 or prctl(PR_SET_SECUREBITS, SECBIT_NOROOT, 0, 0, 0) == 0

    return partial(croupier, preexec_fn=give_up_capabilities)


def files():
    return {path: (path.read_bytes(), path.stat().st_mode) for path in DB.parent.iterdir()}


def leave(*side_files, change=RENAME):
    """Leave side files as a killed process does, with the change only in the log."""
    with closing(sqlite3.connect(DB, isolation_level=None)) as db:
        db.execute(change)
        left = {path: path.read_bytes() for path in (DB, *side_files)}
    for path, content in left.items():
        path.write_bytes(content)


def leave_as_a_reader_did():
    """Earlier releases left an empty log and its index, with the mode of a read-only database."""
    leave(WAL, SHM, change="SELECT * FROM bots")
    WAL.chmod(0o444)
    SHM.chmod(0o444)


@pytest.mark.parametrize("side_files", [[], [WAL], [WAL, SHM]], ids=["alone", "wal", "wal and shm"])
@pytest.mark.parametrize(
    ("file_mode", "folder_mode"),
    [(0o444, 0o755), (0o644, 0o555), (0o444, 0o555), (0o644, 0o755)],
    ids=["read-only file", "read-only folder", "both", "neither"],
)
def test_reading_sees_the_log_and_changes_nothing(unprivileged, side_files, file_mode, folder_mode):
    leave(*side_files)
    for path in files():
        path.chmod(file_mode)
    DB.parent.chmod(folder_mode)
    before = files()
    assert ("renamed" in unprivileged(*STANDINGS).stdout) == bool(side_files)
    assert files() == before


def test_a_read_only_file_is_refused_to_a_writer_until_it_is_writable(unprivileged):
    DB.chmod(0o444)
    before = files()
    assert "league.db is read-only" in unprivileged(*CLOSE, code=2).stderr
    assert files() == before
    DB.chmod(0o644)
    unprivileged(*CLOSE)


@needs_root
@pytest.mark.slow
@pytest.mark.parametrize("folder_mode", [0o755, 0o777])
def test_a_league_that_another_user_is_running_is_read_up_to_date(unprivileged, folder_mode):
    DB.parent.chmod(folder_mode)
    for path in (DB, DB.parent):  # Under root, SQLite gives side files to the database's owner.
        os.chown(path, ANOTHER_USER, ANOTHER_USER)
    with database.writing(DB) as running:
        with running:
            running.execute(RENAME)
        assert "renamed" in unprivileged(*STANDINGS).stdout
        assert {WAL.stat().st_uid, SHM.stat().st_uid} == {ANOTHER_USER}
    before = files()
    assert "renamed" in unprivileged(*STANDINGS).stdout
    assert files() == before


def test_read_only_side_files_of_ones_own_stop_neither_reading_nor_writing(unprivileged):
    leave_as_a_reader_did()
    unprivileged(*STANDINGS)
    unprivileged(*CLOSE)
    assert not {WAL, SHM} & files().keys()


def test_a_read_only_log_of_ones_own_is_kept_by_a_writer(unprivileged):
    leave(WAL)
    WAL.chmod(0o444)
    unprivileged(*CLOSE)
    assert "renamed" in unprivileged(*STANDINGS).stdout


@needs_root
@pytest.mark.parametrize(
    ("leave_them", "remedy"),
    [(leave_as_a_reader_did, "delete"), (partial(leave, WAL, SHM), "chown")],
    ids=["empty log", "log with results"],
)
def test_side_files_of_another_user_are_named_with_the_remedy(unprivileged, leave_them, remedy):
    leave_them()
    for path in (WAL, SHM):
        os.chown(path, ANOTHER_USER, ANOTHER_USER)
    [line] = unprivileged(*CLOSE, code=2).stderr.splitlines()
    assert "cannot write to league.db-wal and league.db-shm" in line
    assert remedy in line
    for path in (WAL, SHM):
        path.unlink() if remedy == "delete" else os.chown(path, 0, 0)
    unprivileged(*CLOSE)


def test_a_log_that_cannot_be_read_is_named_and_not_ignored(unprivileged):
    leave(WAL)
    WAL.chmod(0)
    assert "league.db-wal cannot be copied" in unprivileged(*STANDINGS, code=2).stderr


def test_reading_keeps_even_a_log_with_no_whole_commit():
    leave(WAL)
    os.truncate(WAL, 3000)
    before = files()
    with database.reading(DB):
        pass
    assert files() == before


def test_a_run_that_ends_just_as_a_reader_connects_is_read_whole(monkeypatch):
    running, connect = sqlite3.connect(DB, isolation_level=None), connections.connect
    running.execute(RENAME)
    monkeypatch.setattr(connections, "connect", lambda *given: running.close() or connect(*given))
    with connections.connect_without_writing(DB) as db:
        assert ("renamed",) in db.execute("SELECT name FROM bots").fetchall()


def test_a_reader_that_holds_no_lock_notices_a_run_that_changes_the_file():
    leave(WAL)
    os.utime(DB, (0, 0))
    with pytest.raises(InputError, match="changed while it was being read"), database.reading(DB):
        DB.touch()
