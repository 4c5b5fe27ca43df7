"""The command `croupier new league`, and the commands that begin with `croupier league`."""

from __future__ import annotations

import math
import shlex
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json, print_lines
from croupier.console.stdout import real_stdout
from croupier.errors import InputError, errors_at
from croupier.files.reading import file_error
from croupier.text import counted
from croupier_tournament.cli.options import Database, DatabaseOption, Workers
from croupier_tournament.cli.plan_text import print_plan
from croupier_tournament.cli.standings_text import print_standings
from croupier_tournament.standings.document import WITHOUT_LUCK
from croupier_tournament.store.paths import database_for

if TYPE_CHECKING:
    from croupier.plugins.host import Host
    from croupier_tournament.run.recorder import RunSummary
    from croupier_tournament.store.queries import Store


def run(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: DatabaseOption = None,
    workers: Workers = None,
    dask: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Play the matches on the Dask cluster whose scheduler is at this address.",
        ),
    ] = None,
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
    from croupier_tournament.league.load import load_league
    from croupier_tournament.run.league_runner import run_league

    if workers is not None and dask is not None:
        raise InputError("--workers and --dask conflict; drop one")
    deadline = math.inf if until is None else parse_deadline(until).timestamp()
    league, path = load_league(file, context.obj), database_for(file, db)
    summary = run_league(league, context.obj, path, workers, dask, deadline)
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

    document = plan_league(load_league(file, context.obj), context.obj, database_for(file, db))
    if as_json:
        print_json(document)
    else:
        print_plan(document)


def standings(
    context: typer.Context,
    db: Database,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    every_pair: Annotated[
        bool,
        typer.Option(
            "--head-to-head", help="Show the results of every pair of bots, even in a large league."
        ),
    ] = False,
    without_luck: Annotated[
        bool,
        typer.Option(
            "--without-luck",
            help="Add win shares with the luck of the dice subtracted. This reads every replay,"
            " so it is slower.",
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a league's standings, even while it is running."""
    from croupier_tournament.export.spreadsheet import standings_csv
    from croupier_tournament.standings.summary import standings
    from croupier_tournament.store.queries import Store

    if as_csv and (as_json or every_pair):
        raise InputError(f"--csv and --{'json' if as_json else 'head-to-head'} conflict; drop one")
    with Store.reading(db) as store:
        document = standings(store)
        if without_luck:
            _take_out_luck(document, context.obj, store)
    if as_json:
        print_json(document)
    elif as_csv:
        real_stdout().buffer.write(standings_csv(document))
    else:
        print_standings(document, every_pair=every_pair)


def handback(
    db: Database,
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The folder to write to, which must be new or empty."),
    ],
    as_json: AsJson = False,
) -> None:
    """Write a folder of results to give to each bot's author.

    Each folder holds only that bot's result, log, faults and replays.
    """
    from croupier_tournament.export.handback import hand_back
    from croupier_tournament.store.queries import Store

    with Store.reading(db) as store:
        folders = hand_back(store, out)
    if as_json:
        print_json({"folders": {bot: str(out / name) for bot, name in folders.items()}})
        return
    print_lines(f"Wrote a folder for each of {counted(len(folders), 'bot')} in {out}.")
    for bot, name in folders.items():
        if name != bot:
            print_lines(f"`{bot}` is in {out / name}")


def _take_out_luck(league: dict[str, Any], host: Host, store: Store) -> None:
    """Add win shares without luck to the standings of each ruleset that has values."""
    from croupier_tournament.review.luck import shares_without_luck
    from croupier_tournament.store.replays import ReplayReader

    reader = ReplayReader(store)
    with errors_at("--without-luck"):
        shares = shares_without_luck(host, reader)
    for id, game in zip(reader.rulesets, league["games"], strict=True):
        for row in game["standings"] if id in shares else ():
            row[WITHOUT_LUCK], row[f"{WITHOUT_LUCK}_interval"] = shares[id].get(
                row["bot"], (None, None)
            )
