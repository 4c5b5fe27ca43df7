"""Estimating a league's time, disk space and precision, for `croupier league plan`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from croupier.bots.entrant import Entrant, OutputSink, Readiness, RemoteBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import run_prepare_hooks
from croupier.system import usable_cores
from croupier_tournament.league.admission import admit_league
from croupier_tournament.league.load import League
from croupier_tournament.league.qualify import with_qualifiers
from croupier_tournament.plan.progress import Played, played_so_far
from croupier_tournament.plan.ruleset_plan import RulesetPlan
from croupier_tournament.plan.timing import time_bot
from croupier_tournament.season.field import current_league
from croupier_tournament.season.season import Season, check_database_option
from croupier_tournament.store import database
from croupier_tournament.store.bot_logs import BotLogs
from croupier_tournament.store.paths import database_for


def plan_league(league: League, host: Host, db: Path | None) -> dict[str, Any]:
    """Time each bot, and return the document that `league plan --json` prints.

    The figures are for the matches that remain to be played. Builds and logs are kept beside the
    database, which is neither created nor changed. A season is planned with the versions that its
    teams have now.
    """
    if league.season:
        check_database_option(season := Season(league, host), db)
        league, path = _with_teams(season), season.db
    else:
        path = database_for(league.path, db)
        league = with_qualifiers(league, host, path)
    database.check_writable(path)
    logs = BotLogs(path)
    try:
        with admit_league(league, logs.add, path) as (league, statuses):
            games = _plan_rulesets(
                league, statuses, played_so_far(path, league.bots), host, logs.add
            )
    finally:
        logs.save()
    by_bot: Counter[str] = Counter()
    for game in games:
        by_bot.update({row["bot"]: row["seconds"] for row in game["bots"]})
    return {
        "name": league.name,
        "matches": sum(game["matches"] for game in games),
        "played": sum(game["played"] for game in games),
        "launches": sum(game["launches"] for game in games),
        "seconds": sum(by_bot.values()),
        "cores": usable_cores(),
        "bytes": sum(game["bytes"] for game in games),
        "slowest": max(by_bot, key=by_bot.__getitem__, default=None),
        "games": games,
        "remote": [bot.name for bot in league.bots if isinstance(bot, RemoteBot)],
        "absent": [
            {"bot": bot.name, "reason": readiness.absence}
            for bot, readiness in zip(league.bots, statuses, strict=True)
            if readiness.absence
        ],
    }


def _with_teams(season: Season) -> League:
    league = current_league(season) if season.db.exists() else season.league
    if not league.checked:
        raise InputError(f"{league.path}: no team has a working version yet; plan when some have")
    return replace(league, season=None)


def _plan_rulesets(
    league: League,
    statuses: Sequence[Readiness],
    played: Mapping[str, Played],
    host: Host,
    output: OutputSink,
) -> list[dict[str, Any]]:
    """Time every bot at the rulesets that it plays, and return the plan's `games`."""
    get_logger().info("timing", bots=len(league.bots), rulesets=len(league.rulesets))
    by_bot, plans = list(zip(league.bots, statuses, strict=True)), []
    for ruleset in league.rulesets:
        field = [bot for bot, status in by_bot if status.takes_part_in(ruleset)]
        so_far = played.get(ruleset.identity, Played(0, Counter()))
        plans.append(RulesetPlan(league, ruleset, field, so_far, _rival(host, ruleset)))
    for bot in (bot for bot in league.bots if not isinstance(bot, RemoteBot)):
        own = [plan for plan in plans if bot.name in plan.remaining]
        timings = time_bot(bot, [plan.trial for plan in own], league.settings, output)
        start_seconds = max((timing.start_seconds for timing in timings), default=0)
        first = next((plan for plan in own if plan.remaining[bot.name]), None)
        for plan, timing in zip(own, timings, strict=True):
            plan.add(bot, timing, start_seconds, is_first=plan is first)
    return [plan.as_json() for plan in plans]


def _rival(host: Host, ruleset: Ruleset) -> Entrant:
    """Choose the opponent for the trials: the game's usual bot if it can play, or else `random`.

    The usual bot's matches are the likeliest to be as long as the league's.
    """
    with suppress(InputError):
        run_prepare_hooks(
            [usual := find_entrant(host, BotSpec(host.default_opponent(ruleset.game), {}))], ruleset
        )
        return usual
    return find_entrant(host, BotSpec("random", {}))
