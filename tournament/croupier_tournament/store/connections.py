"""Connecting to an SQLite file in WAL mode, and the `-wal` and `-shm` files that this involves.

SQLite creates those files even to read a database, and gives them the database's permissions. Only
a connection that can write removes them again, so any other must be kept from creating them.
"""

import os
import re
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from croupier.errors import InputError
from croupier.text import printable
from croupier_tournament.store.paths import side_file


@contextmanager
def connect(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    """Open a database with the given URI parameters, and report its errors as InputError."""
    with reporting_errors(path), closing(_open(path, mode)) as connection:
        yield connection


@contextmanager
def connect_without_writing(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database and its write-ahead log in a way that creates and changes no file there."""
    if len(_side_files(path)) == 2:  # A run may be going on, and its locks are in the -shm file.
        with connect(path, "mode=ro&readonly_shm=1") as connection:
            if _joins_log(path, connection):
                yield connection
                return
    with connect_without_locks(path) as connection:
        yield connection


@contextmanager
def connect_without_locks(path: Path) -> Iterator[sqlite3.Connection]:
    """Read a database that is not in use. Raise InputError at the end if it has changed."""
    modified = path.stat().st_mtime_ns
    connecting = _connect_to_copy(path) if has_wal(path) else connect(path, "immutable=1")
    try:
        with connecting as connection:
            yield connection
    finally:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime_ns != modified:
                raise InputError(f"{path} changed while it was being read; try again")


def has_wal(path: Path) -> bool:
    """Tell whether a database has a write-ahead log that is not empty."""
    try:
        return side_file(path, "-wal").stat().st_size > 0
    except OSError:
        return False


def can_write(path: Path) -> bool:
    """Tell whether this user may write to a database, its folder, and any side files."""
    return not _read_only([path, path.resolve().parent, *_side_files(path)])


def reclaim_side_files(path: Path) -> None:
    """Make read-only side files writable, or raise InputError if they are another user's.

    They are never deleted, because the log may hold results, and a reader may have both open.
    """
    for file in _read_only(_side_files(path)):
        with suppress(OSError):
            file.chmod(file.stat().st_mode | stat.S_IWUSR)
    if names := " and ".join(file.name for file in _read_only(_side_files(path))):
        remedy = (
            "the log holds results, so keep it, and have chown give you what you cannot write to"
            if has_wal(path)
            else "no results are there, so delete them once no program has the database open"
        )
        raise InputError(f"{path}: you cannot write to {names} beside it; {remedy}")


@contextmanager
def reporting_errors(path: Path) -> Iterator[None]:
    """Turn an SQLite error into an InputError that names the file and a remedy."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            remedy = "free some disk space and try again; what was stored is safe"
        elif code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM):
            remedy = "check the permissions of the file and its folder"
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            remedy = "close the other program that is writing to it"
        else:
            remedy = "the file is damaged, so restore it from a copy"
        raise InputError(f"{path}: {printable(str(error), 200)}; {remedy}") from error


def _open(path: Path, mode: str) -> sqlite3.Connection:
    # SQLite accepts no host name in a URI, so the server of a Windows share is moved into the path.
    uri = f"{re.sub('^file://(?!/)', 'file:////', path.resolve().as_uri())}?{mode}"
    return sqlite3.connect(uri, uri=True, timeout=30)


def _joins_log(path: Path, connection: sqlite3.Connection) -> bool:
    """Open the side files, which keeps them in place. False if a run has just removed them."""
    try:
        connection.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        if side_file(path, "-shm").exists():
            raise
        return False
    return True


@contextmanager
def _connect_to_copy(path: Path) -> Iterator[sqlite3.Connection]:
    """Read a private copy of a database and its log, beside which SQLite can make a -shm file."""
    with tempfile.TemporaryDirectory(prefix="croupier-") as folder:
        copy = Path(folder, "copy.db")
        for suffix in ("-wal", ""):
            try:
                with suppress(FileNotFoundError):  # A run that is ending removes its log last.
                    shutil.copyfile(side_file(path, suffix), side_file(copy, suffix))
            except OSError as error:
                raise InputError(
                    f"{path}{suffix} cannot be copied for reading: {error.strerror};"
                    " check its permissions, and the free space in TMPDIR"
                ) from error
        with reporting_errors(path), closing(_open(copy, "mode=ro")) as connection:
            yield connection


def _side_files(path: Path) -> list[Path]:
    return [file for suffix in ("-wal", "-shm") if os.path.exists(file := side_file(path, suffix))]


def _read_only(paths: list[Path]) -> list[Path]:
    return [path for path in paths if not os.access(path, os.W_OK)]
