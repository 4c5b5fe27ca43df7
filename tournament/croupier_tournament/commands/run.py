"""`croupier league run`."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.output import AsJson, print_json
from croupier.errors import InputError
from croupier.text import counted, printable
from croupier_tournament.commands.arguments import Workers
from croupier_tournament.commands.standings_text import print_standings

if TYPE_CHECKING:
    from croupier_tournament.keeper import Work

DatabaseOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The database. By default, LEAGUE.db in this folder."),
]


def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: DatabaseOption = None,
    workers: Workers = None,
    dask: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
    ] = None,
    until: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Stop with a fair table by 07:00, or within 90m."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a league, or carry on with it, and print the standings."""
    from croupier_tournament.deadline import parse_deadline
    from croupier_tournament.league import load_league
    from croupier_tournament.runner import run_league

    if workers is not None and dask is not None:
        raise InputError("--workers and --dask conflict; drop one")
    deadline = math.inf if until is None else parse_deadline(until).timestamp()
    league, path = load_league(file, context.obj), database_for(file, db)
    work = run_league(league, context.obj, path, workers, dask, deadline)
    print_outcome(path, work, as_json=as_json)


def database_for(file: Path, db: Path | None) -> Path:
    """Return the database that a user named, or else the one that goes with a league's file."""
    return db or Path(f"{file.stem}.db")


def print_outcome(path: Path, work: Work, *, as_json: bool) -> None:
    """Print the standings, and what this run added to them."""
    from croupier_tournament.standings import read_standings

    document = read_standings(path) | work._asdict()
    if as_json:
        print_json(document)
        return
    print_standings(document)
    played = counted(work.played, "match", "matches")
    print(printable(f"Played {played} in {work.seconds:.1f} s. The replays are in {path}."))
