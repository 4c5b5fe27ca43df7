"""The names of the files and folders that belong to a league's database."""

from pathlib import Path

RESULT_PATTERNS = ("*.db", "*.db-*", "*.db.lock", "*.logs", "*.bots")
"""Glob patterns for a database with the usual suffix, and for all that belongs to it."""


def default_database(league_file: Path) -> Path:
    """Return a league's default database: its file's name with `.db`, in the current folder."""
    return Path(f"{league_file.stem}.db")


def logs_folder(database: Path) -> Path:
    """Return the folder that keeps what the bots printed."""
    return database.parent / f"{database.stem}.logs"


def builds_folder(database: Path) -> Path:
    """Return the folder of the build cache, which holds a built copy of each launched bot."""
    return database.parent / f"{database.stem}.bots"


def side_file(database: Path, suffix: str) -> Path:
    """Return one of SQLite's files beside the database, such as `-wal`, or our `.lock`."""
    return Path(f"{database.resolve()}{suffix}")


def all_paths(database: Path) -> list[Path]:
    """List the database and everything that belongs to it, whether or not it exists yet."""
    sides = [side_file(database, suffix) for suffix in ("", "-wal", "-shm", "-journal", ".lock")]
    return [*sides, logs_folder(database), builds_folder(database)]
