"""The commands `croupier replay list`, `show`, `verify` and `export`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.output import AsJson, print_check_report, print_lines
from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error
from croupier_tournament.cli.options import Database, DatabaseOrExport, MatchNumber, Workers

if TYPE_CHECKING:
    from croupier.plugins.host import Host
    from croupier.replays.replay import Replay


def list_matches(
    file: DatabaseOrExport,
    match: MatchNumber = None,
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="List only the matches that this bot played.")
    ] = None,
    faults: Annotated[
        bool, typer.Option("--faults", help="List only the matches in which a bot faulted.")
    ] = False,
    losses: Annotated[
        bool,
        typer.Option(
            "--losses", help="List only the matches in which the --bot did not come first."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the stored matches."""
    from croupier_tournament.cli import replay_list

    if losses and not bot:
        raise InputError("--losses needs to know whose; add --bot NAME")
    with replay_list.entries(file, match, bot, only_faults=faults, only_losses=losses) as entries:
        if as_json:
            replay_list.print_as_json(entries)
        else:
            replay_list.print_as_text(entries)


def show(
    context: typer.Context,
    file: DatabaseOrExport,
    match: Annotated[
        int | None,
        typer.Argument(
            metavar="MATCH",
            min=1,
            help="The match's number. By default, the latest match is shown.",
        ),
    ] = None,
    seat: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=0, help="Show only what this seat saw. Seats are numbered from 0."
        ),
    ] = None,
    step: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help="Stop after this step. With --seat, use that seat's numbers."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a stored match step by step."""
    from croupier.cli.output import print_json
    from croupier.replays import narration
    from croupier.rules.ruleset import describe_ruleset
    from croupier_tournament.store.match_record import read_match

    replay = read_match(file, match).replay
    ruleset = describe_ruleset(replay.game, replay.rules, replay.options, replay.seats)
    title = f"Match {replay.match}: {ruleset}"
    if seat is not None and seat >= replay.seats:
        raise InputError(f"match {replay.match} has seats 0 to {replay.seats - 1}, not {seat}")
    if step is not None and step > (last := _last_step(context.obj, replay, seat)):
        raise InputError(f"match {replay.match} has steps 1 to {last}, not {step}")
    lines = [
        *narration.narrate_opening(title, replay.bots),
        *_narration(context.obj, replay, seat, step),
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
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also compare the matches with the league's manifest, to find any that are"
            " missing, added or altered.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Check stored matches against the rules and the secret.

    Each match's steps are played through the rules again, and its dice are compared with those that
    the secret gives. The exit code is 1 if any match fails.
    """
    from croupier_tournament.proof.reading import Manifest
    from croupier_tournament.run.verify_file import verify_file, verify_with_manifest

    if manifest is None:
        report = verify_file(file, context.obj, match, workers)
        print_check_report(report, failed=report.failed > 0, as_json=as_json)
    else:
        compared = verify_with_manifest(file, Manifest.read(manifest), context.obj, match, workers)
        print_check_report(compared, failed=compared.report.failed > 0, as_json=as_json)


def export(
    db: Database,
    match: MatchNumber = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also write the league's manifest, which binds its schedule, bots and results to"
            " one hash.",
        ),
    ] = None,
) -> None:
    """Print matches as transcripts, one line of JSON for each.

    A league's transcripts include its secret only after the league is closed.
    """
    from croupier_tournament.proof.manifest import write_manifest
    from croupier_tournament.store.queries import Store
    from croupier_tournament.store.replays import ReplayReader

    with Store.reading(db) as store:
        reader = ReplayReader(store)
        rows = reader.rows(match)
        if manifest is not None:
            hash = write_manifest(store, manifest)
            get_logger().info("wrote the manifest", file=str(manifest), hash=hash)
        for row in rows:
            with reader.reporting_damage(row):
                replay = reader.replay(row)
            print_lines(reader.transcript(replay, row))


def _last_step(host: Host, replay: Replay, seat: int | None) -> int:
    from croupier.replays.narration import last_step

    if seat is None:
        return len(replay.steps)
    with _needing_rules_for_seat():
        return last_step(replay, host.ruleset_of(replay), seat)


def _narration(host: Host, replay: Replay, seat: int | None, last: int | None) -> list[str]:
    """Narrate a match up to step `last`, or list its raw steps if its rules cannot be used."""
    from croupier.replays.narration import narrate

    if seat is not None:
        with _needing_rules_for_seat():
            return list(narrate(replay, host.ruleset_of(replay), seat, last))
    try:
        return list(narrate(replay, host.ruleset_of(replay), last=last))
    except Exception as error:
        get_logger().warning(
            "cannot use the match's rules; showing only its raw steps", why=describe_error(error)
        )
        return list(narrate(replay, None, last=last))


@contextmanager
def _needing_rules_for_seat() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        why = str(error) if isinstance(error, InputError) else describe_error(error)
        raise InputError(f"--seat needs the rules that played the match: {why}") from None
