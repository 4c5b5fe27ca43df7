"""The command `croupier tune`."""

from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_json, print_lines
from croupier.match.settings import settings_with_clock
from croupier.plugins.host import Host
from croupier_tournament.cli.lab import Bot, Game, NoSandbox, RankBy, Seats
from croupier_tournament.cli.lab_text import duel_lines
from croupier_tournament.cli.options import ValuesFiles, Workers
from croupier_tournament.lab import limits


def tune(
    context: typer.Context,
    game: Game,
    bot: Bot,
    ranges: Annotated[
        list[str],
        typer.Option(
            "--range",
            metavar="NAME=LOW:HIGH",
            help="A parameter to tune, and its bounds. Whole bounds mean whole values. Repeatable.",
        ),
    ],
    against: Annotated[
        str | None,
        typer.Option(
            metavar="BOT",
            help="The bot to play in the search. The default is `baseline`, or `random` if the"
            " game has none.",
        ),
    ] = None,
    matches: Annotated[
        int,
        typer.Option(
            metavar="N",
            help="About how many matches the search plays. The duel adds a quarter as many.",
        ),
    ] = limits.TUNE_MATCHES,
    rule: Rules = None,
    setting: SetOptions = None,
    seats: Seats = None,
    rank_by: RankBy = None,
    values: ValuesFiles = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
    seed: Seed = None,
    move_seconds: MoveSeconds = None,
    as_json: AsJson = False,
) -> None:
    """Search for a bot's best numeric parameters.

    The search starts from the values in BOT, as in `hold-at:limit=5`. It ends with a fresh duel
    against those, which is the only figure that it reports.
    """
    from croupier_tournament.tune import tuner
    from croupier_tournament.tune.ranges import parse_ranges

    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats, rank_by=rank_by)
    options = tuner.TuneOptions(
        ranges=parse_ranges(ranges),
        against=against,
        matches=matches,
        values=tuple(values or ()),
        workers=workers,
        sandbox=not no_sandbox,
        seed=seed,
        settings=settings_with_clock(move_seconds),
    )
    report = tuner.tune(host, ruleset, bot, options)
    if as_json:
        print_json(report)
    else:
        print_lines(f"Tuned: {report['bot']}", *duel_lines(report["duel"], has_margin=False))
