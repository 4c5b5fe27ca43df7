"""Checking a bot: which rulesets it is given, and under what terms."""

import time
from collections.abc import Sequence

from croupier.bots.entrant import LaunchedBot
from croupier.check.game import rulesets_by_seat_count
from croupier.console.logs import get_logger
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import LastLines, discard_output
from croupier.runner.prepare import (
    PreparedBot,
    probe_bots,
    run_prepare_hooks,
)
from croupier.text import printable
from croupier_tournament.check.candidate import candidate
from croupier_tournament.check.matches import BotTester, Problem
from croupier_tournament.check.report import BotReport
from croupier_tournament.league.load import League


def check_bot(
    host: Host,
    typed: str,
    *,
    league: League | None,
    game: Sequence[Ruleset],
    settings: MatchSettings,
    rounds: int | None,
    seed: str,
) -> BotReport:
    """Try a bot at a league's rulesets, or at those of one game, or else at all that it plays."""
    log = LastLines()
    with candidate(host, typed, league, settings, log.add) as entered:
        bot, readiness = entered.bot, entered.readiness
        confinement = bot.confinement if isinstance(bot, LaunchedBot) else None
        report = BotReport(bot.name, settings, sandbox=bool(confinement and confinement.sandbox))
        absence = readiness.absence
        if not absence and not (games := _games(host, entered, league, game)):
            wanted = f"`{game[0].game}`" if game else "any game that is installed"
            absence = f"plays only {printable(', '.join(readiness.games), 100)}, not {wanted}"
        if absence:
            report.absence = Problem("absence", absence, log.lines())
            return report
        report.given_every_game = not (league or game or readiness.games)
        if isinstance(bot, LaunchedBot):
            report.start_seconds = _time_to_start(bot, settings)
        trial = BotTester(host, bot, settings, Secret.new(f"check {seed}"), rounds)
        for rulesets in games:
            get_logger().debug("checking", bot=bot.name, game=rulesets[0].game)
            report.findings.append(trial.of(rulesets))
    return report


def _time_to_start(bot: LaunchedBot, settings: MatchSettings) -> float:
    """Probe a bot once more, now that it is built, and time that."""
    began = time.perf_counter()
    probe_bots([bot], settings, discard_output)
    return time.perf_counter() - began


def _games(
    host: Host, entered: PreparedBot, league: League | None, game: Sequence[Ruleset]
) -> list[Sequence[Ruleset]]:
    plays = entered.readiness.plays
    if league:
        return [[ruleset] for ruleset in league.rulesets if plays(ruleset.game)]
    if game:
        games = [game] if plays(game[0].game) else []
    else:
        games = [
            rulesets_by_seat_count(host, id, (), {}, None)
            for id in filter(plays, host.names("game"))
        ]
    try:
        for rulesets in games:
            for ruleset in rulesets:
                run_prepare_hooks([entered.bot], ruleset)
    except InputError as error:
        raise InputError(f"{error}; narrow the check with --game and --seats") from error
    return games
