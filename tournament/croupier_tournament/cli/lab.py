"""`croupier duel` and `croupier balance`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.match.settings import settings_with_clock
from croupier.plugins.host import Host
from croupier_tournament.cli import lab_text
from croupier_tournament.lab import limits

Game = Annotated[str, typer.Argument(metavar="GAME", help="See `croupier games`.")]
Bot = Annotated[str, typer.Argument(metavar="BOT", help="A name, a Python file or a folder.")]
Seats = Annotated[int | None, typer.Option(metavar="N", help="How many sit at the table.")]


def duel(
    context: typer.Context,
    game: Game,
    first: Bot,
    second: Bot,
    rule: Rules = None,
    setting: SetOptions = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", help="Play exactly this many.")
    ] = None,
    max_matches: Annotated[
        int, typer.Option(metavar="N", help="Give up as undecided after this many.")
    ] = limits.DUEL_MATCHES,
    margin: Annotated[
        float, typer.Option(metavar="SHARE", help="Call win shares this close even.")
    ] = limits.MARGIN,
    seats: Seats = None,
    field: Annotated[
        str | None, typer.Option(metavar="BOT", help="Who takes the other seats.")
    ] = None,
    keep_luck: Annotated[
        bool, typer.Option("--keep-luck", help="Count plain wins, with no luck taken out.")
    ] = False,
    no_sandbox: Annotated[
        bool,
        typer.Option("--no-sandbox", help="Let launched bots write files and use the network."),
    ] = False,
    seed: Seed = None,
    db: Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the replays here.")] = None,
    move_seconds: MoveSeconds = None,
    as_json: AsJson = False,
) -> None:
    """Find out which of two bots is better. It stops when it knows."""
    from croupier_tournament.lab.duel import DuelOptions, open_duel

    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats)
    plan = DuelOptions(
        matches=matches,
        max_matches=max_matches,
        margin=margin,
        field=field,
        keep_luck=keep_luck,
        sandbox=not no_sandbox,
        seed=seed,
        db=db,
        move_seconds=settings_with_clock(move_seconds).move_seconds,
    )
    code = 0
    with open_duel(host, ruleset, first, second, plan) as opened:
        try:
            opened.play()
        except KeyboardInterrupt:
            code = 130  # The intervals hold wherever play stops, so they are still worth printing.
    if as_json:
        print_json(opened.report())
    else:
        print_lines(*lab_text.duel_lines(opened.report()))
    raise typer.Exit(code)


def balance(
    context: typer.Context,
    game: Game,
    rule: Rules = None,
    setting: SetOptions = None,
    seats: Seats = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", help="How many to play of each form.")
    ] = None,
    bot: Annotated[
        str | None, typer.Option("--bot", metavar="BOT", help="Who takes every seat.")
    ] = None,
    seed: Seed = None,
    move_seconds: MoveSeconds = None,
    as_json: AsJson = False,
) -> None:
    """Measure a game, and what house rules do to it."""
    from croupier.engine.dice import Secret
    from croupier_tournament.lab.balance import Balance

    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats)
    measured = Balance(host, ruleset, Secret.new(seed), settings_with_clock(move_seconds))
    report = measured.report(bot, matches)
    if as_json:
        print_json(report)
        return
    print_table(*lab_text.balance_table(report))
    print_lines("", *lab_text.balance_notes(report))
