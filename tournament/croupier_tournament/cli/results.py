"""The commands `croupier league standings` and `croupier league handback`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json, print_lines
from croupier.console.stdout import real_stdout
from croupier.errors import InputError, errors_at
from croupier.text import counted
from croupier_tournament.cli.options import Database
from croupier_tournament.cli.standings_text import print_standings
from croupier_tournament.standings.document import WITHOUT_LUCK

if TYPE_CHECKING:
    from croupier.plugins.host import Host
    from croupier_tournament.store.queries import Store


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
    for id, game in zip(store.listed_rulesets(), league["games"], strict=True):
        for row in game["standings"] if id in shares else ():
            row[WITHOUT_LUCK], row[f"{WITHOUT_LUCK}_interval"] = shares[id].get(
                row["bot"], (None, None)
            )
