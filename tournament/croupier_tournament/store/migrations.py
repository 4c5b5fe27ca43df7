"""The database's schema, as an ordered list of migrations.

`formats/N_name.sql` turns a database of format N - 1 into one of format N, and an empty file has
format 0. A migration that has been released is never edited.
"""

import sqlite3
from contextlib import closing
from functools import cache
from importlib import resources

APPLICATION_ID = int.from_bytes(b"CRUP")

_MIGRATIONS = sorted(
    resources.files(__package__).joinpath("formats").iterdir(),
    key=lambda file: int(file.name.partition("_")[0]),
)
FORMAT = len(_MIGRATIONS)


def format_of(connection: sqlite3.Connection) -> int:
    """Return the format of an open database."""
    [[version]] = connection.execute("PRAGMA user_version")
    return int(version)


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a database up to the current format.

    This is one transaction, so a process that is killed leaves the file whole in its old format.
    """
    if scripts := [each.read_text("utf-8") for each in _MIGRATIONS[format_of(connection) :]]:
        connection.executescript(
            f"BEGIN; {''.join(scripts)} PRAGMA application_id = {APPLICATION_ID};"
            f" PRAGMA user_version = {FORMAT}; COMMIT;"
        )


def show_as_current(connection: sqlite3.Connection) -> None:
    """Let a reader query a database of an older format as a current one, without changing it.

    Each table that a migration would add or widen is stood in for by a temporary view, in which the
    new columns have their defaults. This is enough for as long as migrations only add.
    """
    if format_of(connection) == FORMAT:
        return
    for table, defaults in current_columns().items():
        present = _columns(connection, table)
        if defaults.keys() - present.keys():
            values = [name if name in present else f"{v} AS {name}" for name, v in defaults.items()]
            rows = f"FROM main.{table}" if present else "WHERE FALSE"
            connection.execute(f"CREATE TEMP VIEW {table} AS SELECT {', '.join(values)} {rows}")


@cache
def current_columns() -> dict[str, dict[str, str]]:
    """Return the columns of each table and view of the current format, with their SQL defaults."""
    with closing(sqlite3.connect(":memory:")) as connection:
        migrate(connection)
        names = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        return {name: _columns(connection, name) for (name,) in names.fetchall()}


def _columns(connection: sqlite3.Connection, table: str) -> dict[str, str]:
    query = "SELECT name, coalesce(dflt_value, 'NULL') FROM pragma_table_info(?, 'main')"
    return dict(connection.execute(query, [table]))
