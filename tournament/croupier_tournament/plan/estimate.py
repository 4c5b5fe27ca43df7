"""Estimating a league's time, disk space and precision, for `croupier league plan`."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink, Readiness, RemoteBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.console.logs import get_logger
from croupier.engine.faults import FAULTS_IN_A_ROW, Cause
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import run_prepare_hooks
from croupier.system import usable_cores
from croupier_tournament.league.admission import admit_league
from croupier_tournament.league.load import League
from croupier_tournament.league.qualify import with_qualifiers
from croupier_tournament.league.stored_schedule import DEALS_BEFORE_REPEATING
from croupier_tournament.plan.size import ScheduleSize
from croupier_tournament.plan.timing import Timing, time_bot
from croupier_tournament.run.block_queue import longest_block
from croupier_tournament.season.field import current_league
from croupier_tournament.season.season import Season, check_database_option
from croupier_tournament.store import database
from croupier_tournament.store.bot_logs import BotLogs
from croupier_tournament.store.paths import database_for


def plan_league(league: League, host: Host, db: Path | None) -> dict[str, Any]:
    """Time each bot, and return the document that `league plan --json` prints.

    Builds and logs are kept beside the database, which is neither created nor changed. A season is
    planned with the versions that its teams have now.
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
            games = [
                _plan_ruleset(league, statuses, each, host, logs.add) for each in league.rulesets
            ]
    finally:
        logs.save()
    by_bot: Counter[str] = Counter()
    for game in games:
        by_bot.update({row["bot"]: row["seconds"] for row in game["bots"]})
    return {
        "name": league.name,
        "matches": sum(game["matches"] for game in games),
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


def _plan_ruleset(
    league: League, statuses: Sequence[Readiness], ruleset: Ruleset, host: Host, output: OutputSink
) -> dict[str, Any]:
    """Time the bots that play one ruleset, and return its entry in the plan's `games`."""
    field = [
        bot
        for bot, status in zip(league.bots, statuses, strict=True)
        if status.takes_part_in(ruleset)
    ]
    size = ScheduleSize.of(league, ruleset, [bot.name for bot in field])
    get_logger().info("timing", ruleset=str(ruleset), bots=len(field))
    rival = _rival(host, ruleset)
    rival_trial = time_bot(rival, rival, ruleset, league.settings, output)
    launched = min(sum(isinstance(bot, LaunchedBot) for bot in field), league.settings.processes)
    block = DEALS_BEFORE_REPEATING if league.repeat_deals else longest_block(launched)
    launches = math.ceil(size.matches / max(size.passes, 1) / block) * size.passes
    timeouts_a_pairing = league.settings.timeouts_a_pairing
    rows, sizes = [], []
    for bot, matches in zip(field, size.by_bot, strict=True):
        if not isinstance(bot, RemoteBot):
            trial = time_bot(bot, rival, ruleset, league.settings, output)
            played = min(matches, _matches_until_suspended(trial, size.rivals, timeouts_a_pairing))
            cost = _bot_cost(trial, rival_trial, len(ruleset.sides), matches, played, launches)
            rows.append({"bot": bot.name} | cost)
            if trial.matches:
                sizes.append(trial.bytes / trial.matches)
    sizes = sizes or [rival_trial.bytes / rival_trial.matches]
    return {
        **ruleset.as_json(),
        "matches": size.matches,
        "bytes": round(size.matches * sum(sizes) / len(sizes)),
        "has_decisions": rival_trial.decisions > 0,
        "gap": size.gap if rival_trial.decisions else None,
        "bots": sorted(rows, key=lambda row: -row["seconds"]),
    }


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


def _bot_cost(
    trial: Timing, rival_trial: Timing, seats: int, matches: float, played: float, launches: int
) -> dict[str, Any]:
    """Estimate a bot's share of the league's time.

    `trial` timed the bot against the rival, and `rival_trial` timed the rival in every seat, so the
    rival's time can be subtracted. The bot is expected to forfeit all but `played` of its
    `matches`, and those are charged at the rival's speed.
    """
    decisions_per_seat = max(rival_trial.decisions / rival_trial.matches / seats, 1)
    match_seconds = trial.seconds / max(
        trial.matches, trial.decisions_at_timeout / decisions_per_seat
    )
    rival_seconds = rival_trial.seconds / rival_trial.matches / seats
    own_seconds = max(match_seconds - rival_seconds * (seats - 1), match_seconds / seats)
    return {
        "matches": round(matches),
        "seconds_a_match": own_seconds,
        "seconds": played * own_seconds
        + (matches - played) * rival_seconds
        + launches * trial.start_seconds,
        "trials": trial.matches,
        "faults": len(trial.faults),
        "first_fault": next((f"{each.cause}: {each.detail}" for each in trial.faults), None),
    }


def _matches_until_suspended(trial: Timing, rivals: int, timeouts_a_pairing: int) -> float:
    """Return the expected number of matches that a bot plays, at its trial's rate of faults.

    A bot that always faults plays only its opening matches. Otherwise each pairing lasts until its
    timeouts are used up, or for the mean waiting time for a run of `FAULTS_IN_A_ROW` in independent
    Bernoulli trials.
    """
    if not trial.faults:
        return math.inf
    if len(trial.faults) == trial.matches:
        return max(FAULTS_IN_A_ROW, 2 * rivals)
    streak = sum((trial.matches / len(trial.faults)) ** (n + 1) for n in range(FAULTS_IN_A_ROW))
    timeouts = sum(fault.cause is Cause.TIMEOUT for fault in trial.faults)
    budget = timeouts_a_pairing * trial.matches / timeouts if timeouts else math.inf
    return rivals * min(streak, budget)
