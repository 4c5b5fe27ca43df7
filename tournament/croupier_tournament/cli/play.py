"""The command `croupier play`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, NoClock, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_lines
from croupier.console.stdout import real_stdout
from croupier.match.settings import settings_with_clock
from croupier.plugins.host import Host


def play(
    context: typer.Context,
    game: Annotated[
        str, typer.Argument(metavar="GAME", help="The game's id, as `croupier games` lists it.")
    ],
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="BOT",
            help="One bot for each seat: a registered name, a Python file, a folder, or `you` to"
            " play the seat yourself.",
        ),
    ],
    rule: Rules = None,
    setting: SetOptions = None,
    seed: Seed = None,
    in_order: Annotated[
        bool,
        typer.Option(
            "--in-order", help="Seat the bots in the order given, instead of rolling for seats."
        ),
    ] = False,
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Store the replay in this database.")
    ] = None,
    move_seconds: MoveSeconds = None,
    no_clock: NoClock = False,
    as_json: AsJson = False,
) -> None:
    """Play one match, and print it step by step."""
    from croupier.players.terminal import TerminalPlayer
    from croupier.replays import narration
    from croupier.replays.transcript import write_transcript
    from croupier.runner.play import SingleMatch
    from croupier_tournament.store.single_matches import recording_singles

    settings = settings_with_clock(move_seconds, no_clock=no_clock)
    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats=len(bots))
    single = SingleMatch.prepare(host, ruleset, bots, seed, settings)
    roll_off = [] if in_order else single.roll_for_seats()
    screen = sys.stderr if as_json else real_stdout()
    person = TerminalPlayer(narration.distinct_names(single.names), screen)
    with recording_singles(
        db, host.plugins, ruleset, single.secret, single.identities
    ) as recording:
        if not as_json:
            print_lines(*narration.narrate_opening(ruleset, single.names, roll_off))
        match = single.play(person, recording.last_match + 1)
        replay = single.verified_replay(match)
        recording.add(match)
    host.notify_match_finished(replay)
    if as_json:
        print_lines(write_transcript(replay, single.secret, None, show_secret=True))
    elif None in single.bots:  # The person has seen the steps already.
        print_lines(*narration.narrate_result(replay))
    else:
        print_lines(*narration.narrate(replay, ruleset))
    if replay.void:
        raise typer.Exit(1)
