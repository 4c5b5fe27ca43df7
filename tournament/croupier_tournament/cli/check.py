"""The commands `croupier check bot` and `croupier replay ask`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, NoClock, Rules, Seed, SetOptions, parse_options
from croupier.cli.output import AsJson, print_check_report
from croupier.errors import InputError, errors_at
from croupier.match.settings import settings_with_clock
from croupier_tournament.cli.options import DatabaseOrExport

_Bot = Annotated[
    str,
    typer.Argument(
        metavar="BOT", help="A registered bot's name, a Python file, a folder or an archive."
    ),
]
_League = Annotated[
    Path | None,
    typer.Option(
        "--league",
        metavar="FILE",
        help="Build, sandbox and time the bot as this league file would.",
    ),
]


def check(
    context: typer.Context,
    bot: _Bot,
    game: Annotated[
        str | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="Check only this game. By default, check every game that the bot plays.",
        ),
    ] = None,
    league_file: _League = None,
    rule: Rules = None,
    setting: SetOptions = None,
    seats: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="Check only this number of seats. By default, check every number."
        ),
    ] = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Play this many matches in each seat.")
    ] = None,
    move_seconds: MoveSeconds = None,
    no_clock: NoClock = False,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Test a bot for faults and slow decisions.

    The bot is built, started and played in every seat. The exit code is 1 if it fails.
    """
    from croupier.check.game import rulesets_by_seat_count
    from croupier_tournament.check.bot import check_bot
    from croupier_tournament.check.candidate import read_league

    host, settings = context.obj, settings_with_clock(move_seconds, no_clock=no_clock)
    narrowed = rule or setting or seats is not None
    if league_file and (game is not None or narrowed or no_clock or move_seconds is not None):
        raise InputError(
            "--league sets the games, the seats and the clock;"
            " drop either --league or the options that also set them"
        )
    if narrowed and game is None:
        raise InputError("--rule, --set and --seats need a game; add `--game GAME`")
    league = read_league(league_file, host) if league_file else None
    rulesets = []
    if game is not None:
        rulesets = rulesets_by_seat_count(host, game, rule or (), parse_options(setting), seats)
    report = check_bot(
        host,
        bot,
        league=league,
        game_rulesets=rulesets,
        settings=league.settings if league else settings,
        rounds=matches,
        seed=seed or "",
    )
    print_check_report(report, failed=bool(report.problems), as_json=as_json)


def ask(
    context: typer.Context,
    db: DatabaseOrExport,
    match: Annotated[int, typer.Argument(metavar="MATCH", min=1, help="The match's number.")],
    step: Annotated[
        int,
        typer.Argument(
            metavar="STEP",
            min=1,
            help="The decision's step number, as `croupier replay show` prints it.",
        ),
    ],
    bot: _Bot,
    alone: Annotated[
        bool,
        typer.Option(
            "--alone",
            help="Send only this turn. By default, the bot is sent the seat's earlier turns first.",
        ),
    ] = False,
    league_file: _League = None,
    move_seconds: MoveSeconds = None,
    no_clock: NoClock = False,
    as_json: AsJson = False,
) -> None:
    """Ask a bot what it plays at a recorded decision.

    The answer is shown beside the action that was played in the match.
    """
    from croupier.runner.bot_output import OutputEcho, discard_output
    from croupier.runner.prepare import require_ready, run_prepare_hooks
    from croupier_tournament.check.ask import RecordedDecision
    from croupier_tournament.check.candidate import candidate, read_league
    from croupier_tournament.store.match_record import read_match

    host, clock = context.obj, settings_with_clock(move_seconds, no_clock=no_clock)
    with OutputEcho() as echo:
        league = read_league(league_file, host) if league_file else None
        record = read_match(db, match)
        settings = league.settings if league else record.settings
        if no_clock or move_seconds is not None:
            start_seconds = max(clock.start_seconds, settings.start_seconds)
            settings = replace(
                settings, move_seconds=clock.move_seconds, start_seconds=start_seconds
            )
        with errors_at(db):
            decision = RecordedDecision(host, record, step, settings)
        ruleset = decision.ruleset
        with candidate(host, bot, league, settings, discard_output) as prepared:
            require_ready([prepared], host, ruleset.game)
            run_prepare_hooks([prepared.bot], ruleset)
            result = decision.put_to(prepared.bot, echo.add, alone=alone)
    if league:
        result = result._replace(not_applied=league.not_applied)
    print_check_report(result, failed=result.reply.cause is not None, as_json=as_json)
