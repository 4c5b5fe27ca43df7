"""The commands `croupier league standings` and `croupier league handback`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json, print_lines
from croupier.console.logs import get_logger
from croupier.console.stdout import real_stdout
from croupier.errors import InputError, errors_at
from croupier.text import counted
from croupier_tournament.cli.options import Database, DatabaseOrExport, ValuesFiles
from croupier_tournament.cli.standings_text import print_standings
from croupier_tournament.standings.document import SCORE_WITHOUT_LUCK, WITHOUT_LUCK

if TYPE_CHECKING:
    from croupier.plugins.host import Host
    from croupier_tournament.store.queries import Store


def standings(
    context: typer.Context,
    file: DatabaseOrExport,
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
            help="Add results with the luck of the dice subtracted. This reads every replay,"
            " so it is slower. --values implies it.",
        ),
    ] = False,
    values: ValuesFiles = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The manifest of an export, from which the standings are then computed again.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a league's standings, even while it is running."""
    from croupier_tournament.export.spreadsheet import standings_csv
    from croupier_tournament.standings.summary import standings

    if as_csv and (as_json or every_pair):
        raise InputError(f"--csv and --{'json' if as_json else 'head-to-head'} conflict; drop one")
    with _league_in(file, manifest) as store:
        document = standings(store)
        if without_luck or values:
            _take_out_luck(document, context.obj, store, values or [])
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
        typer.Option(
            metavar="DIR",
            help="The folder to write to, which must be new or empty, or hold an earlier"
            " handback, which is replaced.",
        ),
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


@contextmanager
def _league_in(file: Path, manifest_file: Path | None) -> Iterator[Store]:
    """Open a database, or else an export, which must agree with its manifest."""
    from croupier.replays.verification_report import describe_failure
    from croupier_tournament.proof.exported_league import open_export
    from croupier_tournament.proof.reading import Manifest
    from croupier_tournament.store.database import is_sqlite
    from croupier_tournament.store.match_record import is_export
    from croupier_tournament.store.queries import Store

    if manifest_file is None:
        if is_export(file):
            raise InputError(
                f"{file} is not a league database; if it is an export, add --manifest FILE"
            )
        with Store.reading(file) as store:
            yield store
        return
    if is_sqlite(file):
        raise InputError(f"{file} is a database, and --manifest is for an export; leave it out")
    manifest = Manifest.read(manifest_file)
    with open_export(file, manifest) as league:
        if league.report.failed:
            get_logger().error(
                "the export differs from the manifest; `croupier replay verify` lists how",
                failed=league.report.failed,
                first=describe_failure(**league.report.failures[0]),
            )
            raise typer.Exit(1)
        get_logger().info("the export agrees with the manifest", hash=manifest.hash)
        yield league


def _take_out_luck(league: dict[str, Any], host: Host, store: Store, files: list[Path]) -> None:
    """Add results without luck to the standings of each ruleset that has values."""
    from croupier_tournament.learn.file import use_values
    from croupier_tournament.review.luck import results_without_luck
    from croupier_tournament.store.replays import ReplayReader

    reader = ReplayReader(store)
    use_values(host, files, [each.info for each in reader.rulesets.values()])
    with errors_at("--values" if files else "--without-luck"):
        results = results_without_luck(host, reader)
    for id, game in zip(store.listed_rulesets(), league["games"], strict=True):
        key = SCORE_WITHOUT_LUCK if game["rank_by"] == "score" else WITHOUT_LUCK
        for row in game["standings"] if id in results else ():
            row[key], row[f"{key}_interval"] = results[id].get(row["bot"], (None, None))
