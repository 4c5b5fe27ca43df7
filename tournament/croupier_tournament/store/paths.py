"""The names of the files and folders that belong to a league's database."""

from pathlib import Path

RESULT_PATTERNS = ("*.db", "*.db-*", "*.db.lock", "*.logs", "*.bots")
"""Glob patterns for all of these, when the database has its usual suffix."""


def default_database(league_file: Path) -> Path:
    """Return the database of a league for which none is named. It is in the current folder."""
    return Path(f"{league_file.stem}.db")


def logs_folder(database: Path) -> Path:
    """Return the folder that keeps what the bots printed."""
    return database.parent / f"{database.stem}.logs"


def builds_folder(database: Path) -> Path:
    """Return the folder that keeps the bots' built copies."""
    return database.parent / f"{database.stem}.bots"


def side_file(database: Path, suffix: str) -> Path:
    """Return one of SQLite's files beside the database, such as `-wal`, or our `.lock`."""
    return Path(f"{database.resolve()}{suffix}")


def all_paths(database: Path) -> list[Path]:
    """List the database and everything that belongs to it, whether or not it exists yet."""
    sides = [side_file(database, suffix) for suffix in ("", "-wal", "-shm", "-journal", ".lock")]
    return [*sides, logs_folder(database), builds_folder(database)]
