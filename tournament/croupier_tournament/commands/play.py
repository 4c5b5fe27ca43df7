"""`croupier play`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, json_output
from croupier.cli.ruleset import Rules, Seed, Settings, parse_settings
from croupier.cli.terms import MoveSeconds, NoClock, terms_for
from croupier.host import Host


def play(
    context: typer.Context,
    game: Annotated[str, typer.Argument(metavar="GAME", help="See `croupier games`.")],
    bots: Annotated[
        list[str],
        typer.Argument(metavar="BOT", help="One for each seat: a name, a Python file, or `you`."),
    ],
    rule: Rules = None,
    setting: Settings = None,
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
    from croupier import telling
    from croupier.dice import Secret
    from croupier.roll_call import warn_of_seed
    from croupier.roll_off import roll_off
    from croupier.transcript import write_transcript
    from croupier_tournament.single import Single, check_holds_singles
    from croupier_tournament.store import Store

    terms = terms_for(move_seconds, no_clock=no_clock)
    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_settings(setting), seats=len(bots))
    single = Single(host, ruleset, bots, terms)
    warn_of_seed(seed, single.bots)
    secret, has_person = Secret.new(seed), None in single.bots
    order, heats = (range(len(bots)), []) if in_order else roll_off(ruleset, secret)
    single.reseat(order)
    with ExitStack() as stack:
        store = stack.enter_context(Store.writing(db)) if db else None
        if store:
            check_holds_singles(store)
        if not as_json:
            print(*telling.opening(ruleset, single.names, heats), sep="\n")
        replay = single.play(secret, store)
    if as_json:
        print(write_transcript(replay, secret, None, show_secret=True), file=json_output())
    else:
        told = telling.ending(replay) if has_person else telling.tell(replay, ruleset)
        print(*told, sep="\n")
    if replay.void:
        raise typer.Exit(1)
