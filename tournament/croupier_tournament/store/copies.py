"""Copying a whole database with SQLite's backup API, and replacing a database with a copy."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from croupier.errors import InputError
from croupier_tournament.store import database
from croupier_tournament.store.connections import connect
from croupier_tournament.store.paths import side_file
from croupier_tournament.store.queries import Store

_LOGS = ("-wal", "-journal")
_BUSY_MILLISECONDS = 2_000


@contextmanager
def staged_copy(source: Store, destination: Path) -> Iterator[Path]:
    """Yield a private copy of a snapshot. It is renamed to `destination` if the body succeeds."""
    with _staged(source._db, destination) as partial:
        yield partial


def replace_database(path: Path, source: Store, kept: Path) -> None:
    """Replace a database with a snapshot, and keep whatever was there under the name `kept`.

    A process that is killed leaves the old database, the new one, or a file that is plainly not a
    database. It never parts a database from its write-ahead log, or gives it the log of another.
    """
    try:
        with database.reading(path):
            pass
    except InputError:
        _replace_damaged(path.resolve(), source, kept)
        return
    with connect(path, "mode=rw") as live:
        # This lock fails while anyone else has the file open, and is held until it is closed.
        live.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")
        live.execute("PRAGMA locking_mode = EXCLUSIVE")
        live.executescript("BEGIN EXCLUSIVE; COMMIT; PRAGMA synchronous = FULL")
        with _staged(live, kept, partial_of=path):
            pass
        source._db.backup(live)  # This is one transaction.


def _replace_damaged(path: Path, source: Store, kept: Path) -> None:
    with _staged(source._db, path):
        for suffix in ("", *_LOGS):
            if (file := side_file(path, suffix)).exists():
                _link_or_copy(file, side_file(kept, suffix))
        _sync_folder(path.parent)
        if any(side_file(path, suffix).exists() for suffix in _LOGS):
            # Without its log, the old file could pass for a sound one that lacks some uploads.
            marker = side_file(path, "-marker")
            marker.write_text("A restore was interrupted. Run `croupier season restore` again.\n")
            marker.replace(path)
        for suffix in (*_LOGS, "-shm"):
            side_file(path, suffix).unlink(missing_ok=True)


@contextmanager
def _staged(
    source: sqlite3.Connection, destination: Path, partial_of: Path | None = None
) -> Iterator[Path]:
    # The temporary name is fixed, so that each attempt clears away what a killed one has left.
    partial = side_file(partial_of or destination, "-partial")
    _remove(partial)
    try:
        partial.touch(0o600, exist_ok=False)
        with connect(partial, "mode=rw") as copy:
            # With this lock SQLite needs no shared memory, which a network disk lacks.
            copy.execute("PRAGMA locking_mode = EXCLUSIVE")
            copy.execute("PRAGMA fullfsync = ON")
            source.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")  # Reading it then makes no side files.
        yield partial
        partial.replace(destination)
        _sync_folder(destination.parent)
    finally:
        _remove(partial)


def _remove(path: Path) -> None:
    for suffix in ("", *_LOGS, "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _link_or_copy(file: Path, name: Path) -> None:
    try:
        name.hardlink_to(file)
    except OSError:
        shutil.copy(file, name)


def _sync_folder(folder: Path) -> None:
    """Make the names in a folder survive a power cut, where the system has a way to."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
