"""The commands `croupier duel` and `croupier balance`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.errors import InputError
from croupier.match.settings import settings_with_clock
from croupier.plugins.host import Host
from croupier_tournament.cli import lab_text
from croupier_tournament.cli.options import ValuesFiles
from croupier_tournament.lab import limits

Game = Annotated[
    str, typer.Argument(metavar="GAME", help="The game's id, as `croupier games` lists it.")
]
Bot = Annotated[
    str, typer.Argument(metavar="BOT", help="A registered bot's name, a Python file or a folder.")
]
Seats = Annotated[int | None, typer.Option(metavar="N", help="The number of seats in each match.")]
RankBy = Annotated[
    str | None,
    typer.Option(
        metavar="wins|score",
        help="Judge the bots by their wins, or by their mean score. The default is the game's own.",
    ),
]
NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Let launched bots write files and use the network.")
]
Network = Annotated[
    list[str] | None,
    typer.Option(
        metavar="BOT",
        help="Let this bot use the network. No deal is then played twice. Repeatable.",
    ),
]
Env = Annotated[
    list[str] | None,
    typer.Option(
        metavar="BOT=NAME",
        help="Pass the environment variable NAME on to this bot. Repeatable.",
    ),
]


def duel(
    context: typer.Context,
    game: Game,
    first: Bot,
    second: Bot,
    rule: Rules = None,
    setting: SetOptions = None,
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Play exactly this many matches, and decide only at the end."
        ),
    ] = None,
    max_matches: Annotated[
        int,
        typer.Option(
            metavar="N", help="Stop after this many matches, even if there is no verdict."
        ),
    ] = limits.DUEL_MATCHES,
    margin: Annotated[
        float | None,
        typer.Option(
            metavar="GAP",
            help="Call the bots even if they differ by less than this. The default is"
            f" {limits.MARGIN} of win share, or {limits.SCORE_MARGIN:.0%} of the range of scores.",
        ),
    ] = None,
    rank_by: RankBy = None,
    seats: Seats = None,
    field: Annotated[
        str | None,
        typer.Option(
            metavar="BOT",
            help="Play each of the two bots against this one, which fills the other seats. With"
            " three seats or more, the default is `baseline`, or `random` if the game has"
            " none.",
        ),
    ] = None,
    keep_luck: Annotated[
        bool,
        typer.Option(
            "--keep-luck",
            help="Count plain wins. By default, the luck of the dice is subtracted in games"
            " whose winning chances are known.",
        ),
    ] = False,
    values: ValuesFiles = None,
    no_sandbox: NoSandbox = False,
    network: Network = None,
    env: Env = None,
    seed: Seed = None,
    db: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Store the replays in this database.")
    ] = None,
    move_seconds: MoveSeconds = None,
    as_json: AsJson = False,
) -> None:
    """Find out which of two bots is better.

    Each deal is played twice, with the bots changing places. Play stops as soon as a statistical
    test shows that one bot is better, or that they are even.
    """
    from croupier_tournament.lab.duel import DuelOptions, open_duel
    from croupier_tournament.learn.file import use_values

    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats, rank_by=rank_by)
    if values and keep_luck:
        raise InputError("--values and --keep-luck conflict; drop one")
    use_values(host, values or (), [ruleset])
    options = DuelOptions(
        matches=matches,
        max_matches=max_matches,
        margin=margin,
        field=field,
        keep_luck=keep_luck,
        sandbox=not no_sandbox,
        network=network or (),
        env=env or (),
        seed=seed,
        db=db,
        move_seconds=settings_with_clock(move_seconds).move_seconds,
    )
    exit_code = 0
    with open_duel(host, ruleset, first, second, options) as opened:
        try:
            opened.play()
        except KeyboardInterrupt:
            exit_code = 130  # The intervals are valid wherever play stops, so still print them.
    if as_json:
        print_json(opened.report())
    else:
        print_lines(*lab_text.duel_lines(opened.report()))
    raise typer.Exit(exit_code)


def balance(
    context: typer.Context,
    game: Game,
    rule: Rules = None,
    setting: SetOptions = None,
    seats: Seats = None,
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="The number of matches to play with the house rules, and again without them."
            f" The default is {limits.BALANCE_MATCHES:,}, or {limits.SEARCH_MATCHES} with"
            " the `search` bot.",
        ),
    ] = None,
    bot: Annotated[
        str | None,
        typer.Option(
            "--bot",
            metavar="BOT",
            help="The bot that plays every seat. The default is the first of `baseline`,"
            " `search` and `random` that can play these rules.",
        ),
    ] = None,
    rank_by: RankBy = None,
    seed: Seed = None,
    move_seconds: MoveSeconds = None,
    as_json: AsJson = False,
) -> None:
    """Measure a game, with and without house rules.

    One bot plays every seat. The report gives each seat's wins or mean score, the length of a
    match, and how much skill matters.
    """
    from croupier.engine.dice import Secret
    from croupier_tournament.lab.balance import Balance

    host: Host = context.obj
    ruleset = host.ruleset(game, rule or (), parse_options(setting), seats, rank_by=rank_by)
    measured = Balance(host, ruleset, Secret.new(seed), settings_with_clock(move_seconds))
    report = measured.report(bot, matches)
    if as_json:
        print_json(report)
        return
    print_table(*lab_text.balance_table(report))
    print_lines("", *lab_text.balance_notes(report))
