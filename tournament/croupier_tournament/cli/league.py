"""The commands `croupier new league`, and `croupier league plan`, `run` and `close`."""

from __future__ import annotations

import math
import shlex
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.output import AsJson, print_json, print_lines
from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.text import counted
from croupier_tournament.cli.options import Dask, Database, DatabaseOption, Workers
from croupier_tournament.cli.plan_text import print_plan
from croupier_tournament.cli.standings_text import print_standings

if TYPE_CHECKING:
    from croupier_tournament.run.recorder import RunSummary


def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: DatabaseOption = None,
    workers: Workers = None,
    dask: Dask = None,
    until: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="Stop by a time, such as 07:00, or within a duration, such as 90m. The run"
            " stops between rounds if it can, so that the standings are fair.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start or resume a league, and print the standings."""
    from croupier_tournament.cli.deadline import parse_deadline
    from croupier_tournament.season.ladder import run_league_file

    if workers is not None and dask is not None:
        raise InputError("--workers and --dask conflict; drop one")
    deadline = math.inf if until is None else parse_deadline(until).timestamp()
    path, summary = run_league_file(file, context.obj, db, workers, dask, deadline)
    print_outcome(path, summary, as_json=as_json)


def print_outcome(path: Path, summary: RunSummary, *, as_json: bool) -> None:
    """Print the standings, and how many matches this run played."""
    from croupier_tournament.standings.summary import read_standings

    document = read_standings(path) | summary._asdict()
    if as_json:
        print_json(document)
        return
    print_standings(document)
    played = counted(summary.played, "match", "matches")
    print_lines(f"Played {played} in {summary.seconds:.1f} s. The replays are in {path}.")


def close(db: Database, as_json: AsJson = False) -> None:
    """End a league permanently, and reveal its secret.

    No more matches can be played. Exports and reports then include the secret, so that anyone can
    verify the dice.
    """
    from croupier_tournament.standings.summary import standings
    from croupier_tournament.store.queries import Store

    with Store.writing(db, create=False) as store, store.transaction():
        document = standings(store)
        store.update_settings({"closed": True})
        secret = store.secret()
    if as_json:
        print_json({"secret": secret.key.hex(), "secret_hash": secret.hash})
        return
    print_lines(f"{document['name']} is closed, with {document['unplayed']:,} left unplayed.")
    print_lines(f"Secret:  {secret.key.hex()}", f"SHA-256: {secret.hash}")


def new_league(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file to create, such as league.toml.")
    ],
) -> None:
    """Write an example league file to edit.

    The file runs as it is, and its comments say what to change.
    """
    template = resources.files(__package__).joinpath("new_league.toml").read_bytes()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as new:
            new.write(template)
    except FileExistsError as error:
        raise InputError(f"{error.filename} is already there; name a new file") from None
    except (OSError, ValueError) as error:
        raise file_error(file, error) from error
    print_lines(f"Edit {file}. Then estimate its time and disk space, and run it:")
    for command in ("plan", "run"):
        print_lines(f"  croupier league {command} {shlex.quote(str(file))}")


def plan(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: DatabaseOption = None,
    as_json: AsJson = False,
) -> None:
    """Estimate a league's matches, time and disk space.

    The bots are built and timed in a few trial matches. The estimate also gives the smallest gap
    between two bots that the league is likely to detect.
    """
    from croupier_tournament.league.load import load_league
    from croupier_tournament.plan.estimate import plan_league

    document = plan_league(load_league(file, context.obj, db), context.obj, db)
    if as_json:
        print_json(document)
    else:
        print_plan(document)
