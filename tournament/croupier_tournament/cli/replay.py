"""`croupier replay`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.output import AsJson, conclude, print_lines
from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error
from croupier_tournament.cli.options import Database, DatabaseOrExport, MatchNumber, Workers

if TYPE_CHECKING:
    from croupier.plugins.host import Host
    from croupier.replays.replay import Replay
    from croupier_tournament.store.replays import ReplayReader


def list_matches(
    db: Database,
    match: MatchNumber = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's.")] = None,
    faults: Annotated[bool, typer.Option("--faults", help="Only those with a fault.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the stored matches."""
    from croupier_tournament.cli import replay_list

    with _reader(db) as reader:
        entries = replay_list.entries(reader, match, bot, only_faults=faults)
        if as_json:
            replay_list.print_as_json(entries)
        else:
            replay_list.print_as_text(entries)


def show(
    context: typer.Context,
    file: DatabaseOrExport,
    match: Annotated[
        int | None, typer.Argument(metavar="MATCH", min=1, help="By default, the latest.")
    ] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Tell only what this seat saw.")
    ] = None,
    step: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after this step.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Tell a match move by move."""
    from croupier.cli.output import print_json
    from croupier.replays import narration
    from croupier.rules.ruleset import describe_ruleset
    from croupier_tournament.store.match_record import read_match

    replay = read_match(file, match).replay
    ruleset = describe_ruleset(replay.game, replay.rules, replay.options, replay.seats)
    title = f"Match {replay.match}: {ruleset}"
    if seat is not None and seat >= replay.seats:
        raise InputError(f"match {replay.match} has seats 0 to {replay.seats - 1}, not {seat}")
    if step is not None and step > len(replay.steps):
        raise InputError(f"match {replay.match} has steps 1 to {len(replay.steps)}, not {step}")
    lines = [
        *narration.narrate_opening(title, replay.bots),
        *_told(context.obj, replay, seat, step),
    ]
    if as_json:
        print_json({"match": replay.match, "seat": seat, "lines": lines})
    else:
        print_lines(*lines)


def verify(
    context: typer.Context,
    file: DatabaseOrExport,
    match: MatchNumber = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Play the steps through the rules again, and check the dice against the secret."""
    from croupier_tournament.run.verify import verify_file

    report = verify_file(file, context.obj, match, workers)
    conclude(report, failed=report.failed > 0, as_json=as_json)


def export(db: Database, match: MatchNumber = None) -> None:
    """Write transcripts, one match a line. They hold the secret once the league is closed."""
    with _reader(db) as reader:
        for row in reader.rows(match):
            with reader.reporting_damage(row):
                replay = reader.replay(row)
            print_lines(reader.transcript(replay, row))


@contextmanager
def _reader(db: Path) -> Iterator[ReplayReader]:
    from croupier_tournament.store.queries import Store
    from croupier_tournament.store.replays import ReplayReader

    with Store.reading(db) as store:
        yield ReplayReader(store)


def _told(host: Host, replay: Replay, seat: int | None, last: int | None) -> list[str]:
    from croupier.replays.narration import narrate

    try:
        return list(narrate(replay, host.ruleset_of(replay), seat, last))
    except Exception as error:
        if seat is not None:
            why = str(error) if isinstance(error, InputError) else describe_error(error)
            raise InputError(f"--seat needs the rules that played the match: {why}") from None
        get_logger().warning(
            "telling the bare steps, without their rules", why=describe_error(error)
        )
        return list(narrate(replay, None, last=last))
