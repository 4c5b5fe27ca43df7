"""`croupier league run`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, print_json
from croupier.text import counted, printable
from croupier_tournament.commands.league import read_standings
from croupier_tournament.commands.standings_text import print_standings


def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The database. By default, LEAGUE.db in this folder."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a league, or carry on with it, and print the standings."""
    from croupier_tournament.league import load_league
    from croupier_tournament.runner import run_league

    league = load_league(file, context.obj)
    path = db or Path(f"{file.stem}.db")
    work = run_league(league, context.obj, path)
    document = read_standings(path) | work._asdict()
    if as_json:
        print_json(document)
        return
    print_standings(document)
    played = counted(work.played, "match", "matches")
    print(printable(f"Played {played} in {work.seconds:.1f} s. The replays are in {path}."))
