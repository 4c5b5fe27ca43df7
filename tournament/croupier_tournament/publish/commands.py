"""`croupier league standings` and `croupier league handback`."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json
from croupier.errors import InputError, at
from croupier.text import counted, printable
from croupier_tournament.commands.arguments import Database
from croupier_tournament.commands.standings_text import LUCKLESS, print_standings

if TYPE_CHECKING:
    from croupier.host import Host
    from croupier_tournament.store import Store


def standings(
    context: typer.Context,
    db: Database,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV for a spreadsheet.")] = False,
    every_pair: Annotated[
        bool, typer.Option("--head-to-head", help="Show each pair, however many bots there are.")
    ] = False,
    without_luck: Annotated[
        bool,
        typer.Option(
            "--without-luck", help="Add wins with the luck taken out. Reads every replay."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print the standings. The league may still be running."""
    from croupier_tournament.publish.spreadsheet import standings_csv
    from croupier_tournament.standings import standings
    from croupier_tournament.store import Store

    if as_csv and (as_json or every_pair):
        raise InputError(f"--csv and --{'json' if as_json else 'head-to-head'} conflict; drop one")
    with Store.reading(db) as store:
        document = standings(store)
        if without_luck:
            _take_out_luck(document, context.obj, store)
    if as_json:
        print_json(document)
    elif as_csv:
        sys.stdout.buffer.write(standings_csv(document))
    else:
        print_standings(document, every_pair=every_pair)


def handback(
    db: Database,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    as_json: AsJson = False,
) -> None:
    """Write a folder for each bot, with only its own result, log, faults and replays."""
    from croupier_tournament.publish.handback import hand_back
    from croupier_tournament.store import Store

    with Store.reading(db) as store:
        folders = hand_back(store, out)
    if as_json:
        print_json({"folders": {bot: str(out / name) for bot, name in folders.items()}})
        return
    print(printable(f"Wrote a folder for each of {counted(len(folders), 'bot')} in {out}."))
    for bot, name in folders.items():
        if name != bot:
            print(printable(f"`{bot}` is in {out / name}"))


def _take_out_luck(league: dict[str, Any], host: Host, store: Store) -> None:
    from croupier_tournament.archive import Archive
    from croupier_tournament.review.luck import shares_without_luck

    archive = Archive(store)
    with redirect_stdout(sys.stderr), at("--without-luck"):
        shares = shares_without_luck(host, archive)
    for id, game in zip(archive.rulesets, league["games"], strict=True):
        for row in game["standings"] if id in shares else ():
            row[LUCKLESS], row[f"{LUCKLESS}_interval"] = shares[id].get(row["bot"], (None, None))
