"""`croupier play`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, NoClock, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, json_output
from croupier.match.settings import settings_with_clock
from croupier.plugins.host import Host


def play(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="See `croupier games`.")],
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT", help="One for each seat: a name, a Python file, or `you`."),
    ],
    rule: Rules = None,
    setting: SetOptions = None,
    seed: Seed = None,
    in_order: Annotated[
        bool, typer.Option("--in-order", help="Seat the bots as listed, with no roll-off.")
    ] = False,
    db: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the replay here.")] = None,
    move_seconds: MoveSeconds = None,
    no_clock: NoClock = False,
    as_json: AsJson = False,
) -> None:
    """Play one match, and tell it move by move."""
    from croupier.engine.dice import Secret
    from croupier.engine.roll_off import roll_off
    from croupier.replays import narration
    from croupier.replays.transcript import write_transcript
    from croupier.runner.prepare import warn_of_seed
    from croupier_tournament.lab.one_match import Single
    from croupier_tournament.store.queries import Store
    from croupier_tournament.store.single_matches import check_holds_singles

    settings = settings_with_clock(move_seconds, no_clock=no_clock)
    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats=len(bots))
    single = Single(host, ruleset, bots, settings)
    warn_of_seed(seed, single.bots)
    secret, has_person = Secret.new(seed), None in single.bots
    order, heats = (range(len(bots)), []) if in_order else roll_off(ruleset, secret)
    single.reseat(order)
    with ExitStack() as stack:
        store = stack.enter_context(Store.writing(db)) if db else None
        if store:
            check_holds_singles(store)
        if not as_json:
            print(*narration.narrate_opening(ruleset, single.names, heats), sep="\n")
        replay = single.play(secret, store)
    if as_json:
        print(write_transcript(replay, secret, None, show_secret=True), file=json_output())
    else:
        told = (
            narration.narrate_result(replay) if has_person else narration.narrate(replay, ruleset)
        )
        print(*told, sep="\n")
    if replay.void:
        raise typer.Exit(1)
