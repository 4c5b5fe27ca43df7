"""Opening a league's SQLite file without ever harming one that is something else."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

import filelock

from croupier.errors import InputError
from croupier.files import unreadable

FORMAT = 1
APPLICATION_ID = b"CRUP"

_SQLITE_MAGIC = b"SQLite format 3\0"


def is_sqlite(path: Path) -> bool:
    """Tell whether a file is an SQLite database of any kind."""
    return _header(path).startswith(_SQLITE_MAGIC)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a league as it stands now, even while it is being played."""
    _check_header(path)
    # SQLite needs to make side files even to read in WAL mode, unless nothing can change.
    frozen = not os.access(path.resolve().parent, os.W_OK) and not _side_file(path, "-wal").exists()
    with _connection(path, "immutable=1" if frozen else "mode=rw") as connection:
        connection.execute("PRAGMA query_only = ON")
        connection.execute("BEGIN")
        yield connection


@contextmanager
def writing(path: Path, *, create: bool = True) -> Iterator[sqlite3.Connection]:
    """Open a league as its only writer, making the file first if need be."""
    if create:
        check_writable(path)
    else:
        _check_header(path)
    with _lock(path):
        if _is_vacant(path):
            _create(path)
        with _connection(path, "mode=rw") as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            # A power cut can lose the last commits, which are played again, but never the file.
            connection.execute("PRAGMA synchronous = NORMAL")
            yield connection


def check_writable(path: Path) -> None:
    """Refuse a path that is neither a league nor free to become one. This touches nothing."""
    if not _is_vacant(path):
        _check_header(path)
    elif not os.path.isdir(path.parent):
        raise InputError(f"{path}: there is no folder {path.parent}; make it first")


def _is_vacant(path: Path) -> bool:
    return not os.path.lexists(path) or (path.is_file() and path.stat().st_size == 0)


def _create(path: Path) -> None:
    schema = resources.files(__package__).joinpath("schema.sql").read_text()
    with _reporting(path), closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"BEGIN; {schema} PRAGMA application_id = {int.from_bytes(APPLICATION_ID)};"
            f" PRAGMA user_version = {FORMAT}; COMMIT;"
        )


def _header(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(100)
    except (OSError, ValueError) as error:
        raise unreadable(path, error) from error


def _check_header(path: Path) -> None:
    """Read the bytes ourselves, because SQLite may write to a database just by opening it."""
    header = _header(path)
    if not header.startswith(_SQLITE_MAGIC) or header[68:72] != APPLICATION_ID:
        raise InputError(
            f"{path} is not a league database; check the path, or use a new name to start one"
        )
    _check_format(path, int.from_bytes(header[60:64]))


def _check_format(path: Path, version: int) -> None:
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this release reads up to {FORMAT}; upgrade Croupier"
        )


@contextmanager
def _connection(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    uri = f"{path.resolve().as_uri()}?{mode}"
    with _reporting(path), closing(sqlite3.connect(uri, uri=True, timeout=30)) as connection:
        _check_format(path, connection.execute("PRAGMA user_version").fetchone()[0])
        yield connection


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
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
        raise InputError(f"{path}: {error}; {remedy}") from error


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    lock = filelock.FileLock(_side_file(path, ".lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{path} is in use by another croupier; wait for it, or stop it") from None
    except OSError as error:
        raise unreadable(path, error) from error
    try:
        yield
    finally:
        lock.release()


def _side_file(path: Path, suffix: str) -> Path:
    return Path(f"{path.resolve()}{suffix}")
