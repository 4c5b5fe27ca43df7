"""Opening a league's SQLite file, without ever changing a file that is not a league database."""

import os
import re
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import filelock

from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.system import network_disk
from croupier.text import printable
from croupier_tournament.store import integrity, migrations
from croupier_tournament.store.paths import side_file

_SQLITE_MAGIC = b"SQLite format 3\0"
_OLDEST_SQLITE = (3, 35)  # For RETURNING.


def is_sqlite(path: Path) -> bool:
    """Tell whether a file is an SQLite database of any kind.

    This process must not have the database open, because closing the file here would drop its
    locks.
    """
    try:
        with path.open("rb") as file:
            return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error


@contextmanager
def reading(path: Path, *, checked: bool = False) -> Iterator[sqlite3.Connection]:
    """Open a read-only snapshot of a league, even while it is being played.

    The whole file is first checked for damage, unless `checked` says that this has been done.
    """
    _check_header(path)
    if has_wal := _has_wal(path):
        _check_local(path, "read it once its run has ended, or copy it and its -wal file here")
    # In WAL mode, SQLite creates files beside the database even to read it, unless the database is
    # opened as immutable.
    is_immutable = (
        not os.access(path.resolve().parent, os.W_OK) and not side_file(path, "-wal").exists()
    )
    mode = "immutable=1" if is_immutable or network_disk(path) else "mode=rw"
    if not checked:
        # The last writable connection to close copies the write-ahead log into the file. A damaged
        # file must be left as it is, so the check is read-only if there is such a log.
        with _connection(path, "mode=ro" if has_wal else mode) as connection:
            _check_format(path, connection)
            _check_integrity(path, connection)
    with _connection(path, mode) as connection:
        connection.execute("PRAGMA temp_store = MEMORY")
        # The snapshot begins first, so that the format cannot change after it has been read.
        connection.execute("BEGIN")
        migrations.show_as_current(connection)
        connection.execute("PRAGMA query_only = ON")
        yield connection


@contextmanager
def writing(
    path: Path, *, create: bool = True, checked: bool = False
) -> Iterator[sqlite3.Connection]:
    """Open a league as its only writer, and migrate it to the current format.

    With `create`, a missing database is created first.
    """
    if not create:
        _check_header(path)
    check_writable(path, checked=checked)
    with _lock(path):
        if _is_vacant(path):
            _create(path)
        with _connection(path, "mode=rw") as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            # A power cut can then lose the last commits, whose matches are played again, but it
            # cannot corrupt the file.
            connection.execute("PRAGMA synchronous = NORMAL")
            # macOS needs this for the same guarantee.
            connection.execute("PRAGMA checkpoint_fullfsync = ON")
            migrations.migrate(connection)
            yield connection


def check_writable(path: Path, *, checked: bool = False) -> None:
    """Raise InputError unless `path` is an undamaged database, or one can be created there.

    This changes nothing on disk.
    """
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise InputError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and writing a database needs 3.35"
            " or later; use a newer Python, such as one from `uv python install`"
        )
    if not _is_vacant(path):
        with reading(path, checked=checked):
            pass
    elif not os.path.isdir(path.parent):
        raise InputError(f"{path}: there is no folder {path.parent}; make it first")
    _check_local(path, "keep it on this machine's own disk, with --db")


def _check_local(path: Path, remedy: str) -> None:
    """Refuse a network disk, where the shared memory and locks of WAL mode are unreliable."""
    if kind := network_disk(path):
        raise InputError(f"{path} is on a network disk ({kind}), where SQLite is unsafe; {remedy}")


def _has_wal(path: Path) -> bool:
    try:
        return side_file(path, "-wal").stat().st_size > 0
    except OSError:
        return False


def _is_vacant(path: Path) -> bool:
    return not os.path.lexists(path) or (path.is_file() and path.stat().st_size == 0)


def _create(path: Path) -> None:
    # This is done before WAL mode is set, so that the file's own header says what it is.
    with _reporting_errors(path), closing(sqlite3.connect(path)) as connection:
        migrations.migrate(connection)


def _check_header(path: Path) -> None:
    """Refuse another program's file, which SQLite might modify just by opening it normally.

    The header is read through an immutable SQLite connection and not with plain file I/O, because
    closing any handle on a file drops all of this process's POSIX locks on it.
    """
    try:
        mode = path.stat().st_mode
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error
    if stat.S_ISDIR(mode):
        raise InputError(f"{path}: is a directory; check the path")
    if stat.S_ISREG(mode):
        with _connection(path, "immutable=1") as connection:
            # This makes SQLite accept a header that counts more pages than the file has yet, as
            # happens during a checkpoint.
            connection.execute("PRAGMA writable_schema = ON")
            try:
                [[owner]] = connection.execute("PRAGMA application_id")
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
                    raise
            else:
                if owner == migrations.APPLICATION_ID:
                    return _check_format(path, connection)
    raise InputError(f"{path} is not a league database; name one that is, such as league.db")


def _check_format(path: Path, connection: sqlite3.Connection) -> None:
    if (version := migrations.format_of(connection)) > (newest := migrations.FORMAT):
        raise InputError(
            f"{path} has format {version}, and this release reads up to {newest}; upgrade Croupier"
        )


def _check_integrity(path: Path, connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN")
    [[page_bytes]] = connection.execute("PRAGMA page_size")
    # SQLite would read the missing part of a truncated last page as zeros. A partial page is
    # harmless if a full disk interrupted a checkpoint, as the write-ahead log then has all of it.
    if path.stat().st_size % page_bytes and not _has_wal(path):
        raise sqlite3.DatabaseError("its end is missing")
    integrity.check(connection)


@contextmanager
def _connection(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    # SQLite accepts no host name in a URI, so the server of a Windows share is moved into the path.
    uri = f"{re.sub('^file://(?!/)', 'file:////', path.resolve().as_uri())}?{mode}"
    with _reporting_errors(path), closing(sqlite3.connect(uri, uri=True, timeout=30)) as connection:
        yield connection


@contextmanager
def _reporting_errors(path: Path) -> Iterator[None]:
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


@contextmanager
def _lock(path: Path) -> Iterator[None]:
    lock = filelock.FileLock(side_file(path, ".lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{path} is in use by another croupier; wait for it, or stop it") from None
    except OSError as error:
        raise file_error(path, error) from error
    try:
        yield
    finally:
        lock.release()
