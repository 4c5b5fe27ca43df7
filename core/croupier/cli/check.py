"""`croupier check game` and `croupier check transcripts`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import Rules, Seed, Settings, parse_settings
from croupier.cli.output import AsJson, conclude


def check_game(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="The game to check.")],
    rule: Rules = None,
    setting: Settings = None,
    seats: Annotated[
        int | None, typer.Option(metavar="N", help="Check this seat count, not every one.")
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Play this many matches at each seat count."),
    ] = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Play a game at random, looking for broken rules, hidden randomness and leaked secrets."""
    from croupier.check.game import at_each_seat_count, inspect_game

    with redirect_stdout(sys.stderr):  # A game that is being debugged may print.
        rulesets = at_each_seat_count(context.obj, game, rule or (), parse_settings(setting), seats)
        inspection = inspect_game(rulesets, matches, seed or "")
    conclude(inspection, failed=inspection.defect is not None, as_json=as_json)


def check_transcripts(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="One match a line, as JSON.")],
    as_json: AsJson = False,
) -> None:
    """Play recorded matches through the rules, and report any that disagree."""
    from croupier.replays.verifier import Audit

    audit = Audit(context.obj)
    audit.check_file(file)
    conclude(audit.findings, failed=audit.findings.failed > 0, as_json=as_json)
