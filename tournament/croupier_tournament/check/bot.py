"""Runs `croupier check bot`: prepares the bot, chooses the rulesets and collects the results."""

import time
from collections.abc import Sequence

from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.check.game import rulesets_by_seat_count
from croupier.console.logs import get_logger
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.launch.libraries import requirements_of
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
from croupier_tournament.check.candidate import build_as_handed_in, candidate
from croupier_tournament.check.matches import BotProblem, BotTester
from croupier_tournament.check.report import BotReport
from croupier_tournament.league.load import League

_HANDED_IN_SECONDS = 15


def check_bot(
    host: Host,
    typed: str,
    *,
    league: League | None,
    game_rulesets: Sequence[Ruleset],
    settings: MatchSettings,
    rounds: int | None,
    seed: str,
) -> BotReport:
    """Build, start and test the bot that the user named in `typed`.

    The bot plays the rulesets of `league` if there is one, or else `game_rulesets` (one game at one
    or more seat counts), or else every installed game that it supports. `rounds` is the number of
    matches in each seat; if it is None, `BotTester` decides.
    """
    log = LastLines()
    with candidate(host, typed, league, settings, log.add, build_as_handed_in) as prepared:
        return _report(host, prepared, log, league, game_rulesets, settings, rounds, seed)


def check_handed_in(host: Host, prepared: PreparedBot, log: LastLines, league: League) -> BotReport:
    """Test a season's upload as `check bot --league` would, but for a bounded time.

    `log` holds what the bot printed while it was built and probed.
    """
    most_seconds = _HANDED_IN_SECONDS + 2 * league.settings.move_seconds
    return _report(host, prepared, log, league, (), league.settings, None, "", most_seconds)


def _report(
    host: Host,
    prepared: PreparedBot,
    log: LastLines,
    league: League | None,
    game_rulesets: Sequence[Ruleset],
    settings: MatchSettings,
    rounds: int | None,
    seed: str,
    most_seconds: float | None = None,
) -> BotReport:
    bot, readiness = prepared.bot, prepared.readiness
    confinement = bot.confinement if isinstance(bot, LaunchedBot) else None
    report = BotReport(bot.name, settings, sandbox=bool(confinement and confinement.sandbox))
    report.not_applied = league.not_applied if league else ()
    report.skipped_requirements = _skipped_requirements(bot)
    absence = readiness.absence
    if not absence and not (games := _rulesets_by_game(host, prepared, league, game_rulesets)):
        wanted = f"`{game_rulesets[0].game}`" if game_rulesets else "any game that is installed"
        absence = f"plays only {printable(', '.join(readiness.games), 100)}, not {wanted}"
    if absence:
        report.absence = BotProblem("absence", absence, log.lines())
        return report
    report.given_every_game = not (league or game_rulesets or readiness.games)
    if isinstance(bot, LaunchedBot):
        report.start_seconds = _time_to_start(bot, settings)
        most_seconds = most_seconds and most_seconds + report.start_seconds
    tester = BotTester(host, bot, settings, Secret.new(f"check {seed}"), rounds, most_seconds)
    for rulesets in games:
        get_logger().debug("checking", bot=bot.name, game=rulesets[0].game)
        report.game_checks.append(tester.check(rulesets))
    return report


def _skipped_requirements(bot: Entrant) -> bool:
    if not isinstance(bot, LaunchedBot) or (bot.confinement and bot.confinement.build_network):
        return False
    return requirements_of(bot.folder) is not None


def _time_to_start(bot: LaunchedBot, settings: MatchSettings) -> float:
    """Time another probe of the bot. The bot is built by now, so this is its start-up alone."""
    began = time.perf_counter()
    probe_bots([bot], settings, discard_output)
    return time.perf_counter() - began


def _rulesets_by_game(
    host: Host, prepared: PreparedBot, league: League | None, game_rulesets: Sequence[Ruleset]
) -> list[Sequence[Ruleset]]:
    """Return the rulesets to test, grouped by game, for the games that the bot plays."""
    plays = prepared.readiness.plays
    if league:
        return [[ruleset] for ruleset in league.rulesets if plays(ruleset.game)]
    if game_rulesets:
        games = [game_rulesets] if plays(game_rulesets[0].game) else []
    else:
        games = [
            rulesets_by_seat_count(host, id, (), {}, None)
            for id in filter(plays, host.names("game"))
            if host.accepts_defaults(id)
        ]
    try:
        for rulesets in games:
            for ruleset in rulesets:
                run_prepare_hooks([prepared.bot], ruleset)
    except InputError as error:
        raise InputError(f"{error}; narrow the check with --game and --seats") from error
    return games
