"""Opening a league's SQLite file, without ever changing a file that is not a league database."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import filelock

from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.system import network_disk
from croupier_tournament.store import integrity, migrations
from croupier_tournament.store.connections import (
    can_write,
    connect,
    connect_without_locks,
    connect_without_writing,
    has_wal,
    reclaim_side_files,
    reporting_errors,
)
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
    version = _check_header(path)
    if has_wal(path):
        _check_local(path, "read it once its run has ended, or copy it and its -wal file here")
    if not checked:
        with _connect_to_read(path, keep_log=True) as connection:  # The file may be damaged.
            _check_format(path, connection)
            _check_integrity(path, connection)
    with _connect_to_read(path, keep_log=version < migrations.FORMAT) as connection:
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
    """Open a league as its only runner, and migrate it to the current format.

    With `create`, a missing database is created first.
    """
    if not create:
        _check_header(path)
    check_writable(path, checked=checked)
    if os.path.exists(path) and not os.access(path, os.W_OK):
        raise InputError(f"{path} is read-only for you; change its permissions, or use a copy")
    with _lock(path):
        reclaim_side_files(path)
        if _is_vacant(path):
            _create(path)
        with connect(path, "mode=rw") as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            # A power cut can then lose the last commits, whose matches are played again, but it
            # cannot corrupt the file.
            connection.execute("PRAGMA synchronous = NORMAL")
            # macOS needs this for the same guarantee.
            connection.execute("PRAGMA checkpoint_fullfsync = ON")
            migrations.migrate(connection)
            yield connection


def prepare_to_share(path: Path) -> None:
    """Create, check or migrate a season's database, so that `sharing` can open it.

    Only its owner may read it, because it holds the teams' code.
    """
    check_writable(path)
    if _is_vacant(path) or _check_header(path) < migrations.FORMAT:
        with writing(path, checked=True):
            for suffix in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    side_file(path, suffix).chmod(0o600)


@contextmanager
def sharing(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a prepared database for short writes beside those of its runner.

    Each commit waits for the disk, because an upload cannot be played again as a match can.
    """
    with connect(path, "mode=rw") as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")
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


def _connect_to_read(path: Path, *, keep_log: bool) -> AbstractContextManager[sqlite3.Connection]:
    """Connect as a writer would if that is allowed, because it is safe from a run that starts.

    The last such connection to close copies the write-ahead log into the file, and removes the side
    files. `keep_log` prevents that, if there is anything to copy.
    """
    if network_disk(path):
        return connect_without_locks(path)
    if not can_write(path) or (keep_log and has_wal(path)):
        return connect_without_writing(path)
    return connect(path, "mode=rw")


def _check_local(path: Path, remedy: str) -> None:
    """Refuse a network disk, where the shared memory and locks of WAL mode are unreliable."""
    if kind := network_disk(path):
        raise InputError(f"{path} is on a network disk ({kind}), where SQLite is unsafe; {remedy}")


def _is_vacant(path: Path) -> bool:
    return not os.path.lexists(path) or (path.is_file() and path.stat().st_size == 0)


def _create(path: Path) -> None:
    # This is done before WAL mode is set, so that the file's own header says what it is.
    with reporting_errors(path), closing(sqlite3.connect(path)) as connection:
        migrations.migrate(connection)


def _check_header(path: Path) -> int:
    """Return the file's format. Refuse another program's file, which opening might modify.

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
        with connect(path, "immutable=1") as connection:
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


def _check_format(path: Path, connection: sqlite3.Connection) -> int:
    if (version := migrations.format_of(connection)) > (newest := migrations.FORMAT):
        raise InputError(
            f"{path} has format {version}, and this release reads up to {newest}; upgrade Croupier"
        )
    return version


def _check_integrity(path: Path, connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN")
    [[page_bytes]] = connection.execute("PRAGMA page_size")
    # SQLite would read the missing part of a truncated last page as zeros. A partial page is
    # harmless if a full disk interrupted a checkpoint, as the write-ahead log then has all of it.
    if path.stat().st_size % page_bytes and not has_wal(path):
        raise sqlite3.DatabaseError("its end is missing")
    integrity.check(connection)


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
