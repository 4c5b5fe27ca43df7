"""Printing results. Whatever users wrote stays text."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Protocol

import typer

from croupier.text import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]


def print_json(document: object) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. A heading that starts with `>` aligns its column to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        right = heading.startswith(">")
        table.add_column(heading.lstrip(">"), justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as capture:
        console.print(table)
    for line in capture.get().splitlines():
        print(line.rstrip())


class Summary(Protocol):
    """The outcome of a check."""

    def as_json(self) -> object: ...

    def as_text(self) -> str: ...


def conclude(summary: Summary, *, failed: bool, as_json: bool) -> None:
    """Print the outcome of a check, and exit with 1 if it failed."""
    if as_json:
        print_json(summary.as_json())
    else:
        print(summary.as_text())
    if failed:
        raise typer.Exit(1)
