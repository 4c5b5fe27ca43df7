"""The names of the files and folders that belong to a league's database."""

from pathlib import Path

from croupier.console.logs import get_logger

RESULT_PATTERNS = ("*.db", "*.db-*", "*.db.lock", "*.logs", "*.bots")
"""Glob patterns for a database with the usual suffix, and for all that belongs to it."""


def default_database(league_file: Path) -> Path:
    """Return a league's default database: its file's name with `.db`, in the current folder."""
    return Path(f"{league_file.stem}.db")


def season_database(league_file: Path) -> Path:
    """Return a season's database, which lies beside its league file."""
    return league_file.parent / default_database(league_file)


def database_for(league_file: Path, given: str | Path | None) -> Path:
    """Return the database that was given, or else the default one.

    A command that is run from another folder, as under cron, would start a second league without a
    word. So there is a warning if the league file has a different database beside it.
    """
    if given:
        return Path(given)
    default = default_database(league_file)
    beside = league_file.parent / default
    if beside.is_file() and beside.resolve() != default.resolve():
        get_logger().warning(
            "the league file has a database beside it, but the one in the current folder is used;"
            " to use the other, name it with --db",
            used=str(default.absolute()),
            other=str(beside),
        )
    return default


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
