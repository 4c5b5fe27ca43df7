"""Printing results. Text from users is never interpreted as markup or as terminal escapes."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Protocol, TypeAlias

import typer

from croupier.console.stdout import divert_stdout, real_stdout
from croupier.text import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]

Command: TypeAlias = Callable[..., None]


def with_clean_stdout(commands: Mapping[str, Command]) -> dict[str, Command]:
    """Wrap commands so that only this module's functions can write to standard output.

    Whatever a game or an in-process bot prints goes to standard error. The commands of other
    plugins are not wrapped, because they print their own results.
    """
    return {words: divert_stdout()(command) for words, command in commands.items()}


def print_lines(*lines: str) -> None:
    """Print each argument as one line, with any control characters in it escaped."""
    real_stdout().writelines(f"{printable(line)}\n" for line in lines)


def print_json(document: object) -> None:
    """Print one JSON document."""
    print(json.dumps(document, indent=2, allow_nan=False), file=real_stdout(), flush=True)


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
    console = Console(file=real_stdout(), width=None if real_stdout().isatty() else 10_000)
    with console.capture() as capture:
        console.print(table)
    for line in capture.get().splitlines():
        print(line.rstrip(), file=real_stdout())


class CheckReport(Protocol):
    """The report of a check, which can be printed as JSON or as text."""

    def as_json(self) -> object: ...

    def as_text(self) -> str: ...


def print_check_report(summary: CheckReport, *, failed: bool, as_json: bool) -> None:
    """Print the report of a check, and exit with code 1 if the check failed."""
    if as_json:
        print_json(summary.as_json())
    else:
        print_lines(*summary.as_text().split("\n"))
    if failed:
        raise typer.Exit(1)
