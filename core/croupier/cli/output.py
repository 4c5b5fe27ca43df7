"""Printing results. Whatever users wrote stays text."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Annotated, Protocol, TextIO

import typer

from croupier.text import printable

_set_aside: list[TextIO] = []


@contextmanager
def _only_json() -> Iterator[None]:
    _set_aside.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _set_aside.pop()


def _keep_output_clean(context: typer.Context, as_json: bool) -> bool:
    """Send to standard error whatever a plugin or a bot in this process prints."""
    if as_json:
        context.with_resource(_only_json())
    return as_json


AsJson = Annotated[
    bool,
    typer.Option(
        "--json", help="Print one JSON document and nothing else.", callback=_keep_output_clean
    ),
]


def json_output() -> TextIO:
    """Return the real standard output, in a command that was given `--json`."""
    return _set_aside[-1]


def print_json(document: object) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False), file=json_output(), flush=True)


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
