"""`croupier check game` and `croupier check transcripts`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_check_report


def check_game(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="The id of the game to check.")],
    rule: Rules = None,
    setting: SetOptions = None,
    seats: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Check only this number of seats. By default, every number is checked.",
        ),
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Play this many matches for each number of seats."),
    ] = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Play a game at random, to find broken rules, stray randomness and information leaks."""
    from croupier.check.game import check_rulesets, rulesets_by_seat_count

    rulesets = rulesets_by_seat_count(context.obj, game, rule or (), parse_options(setting), seats)
    report = check_rulesets(rulesets, matches, seed or "")
    print_check_report(report, failed=report.defect is not None, as_json=as_json)


def check_transcripts(
    context: typer.Context,
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A file with one match a line, in the JSON that `replay export` writes.",
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Play recorded matches through the rules, and report any that disagree."""
    from croupier.replays.verify_many import Verifier

    verifier = Verifier(context.obj)
    verifier.check_file(file)
    print_check_report(verifier.report, failed=verifier.report.failed > 0, as_json=as_json)
