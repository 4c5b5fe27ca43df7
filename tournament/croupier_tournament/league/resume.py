"""Starting a league in a new database, or checking and updating the database to resume it."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

from croupier.bots.entrant import Entrant, Readiness, RemoteBot, is_sandboxed
from croupier.console.logs import get_logger
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.verify import verify
from croupier.rules.ruleset import Ruleset
from croupier.runner.prepare import warn_of_seed
from croupier_tournament.league import stored_schedule
from croupier_tournament.league.fixed_field import as_seeded
from croupier_tournament.league.load import League
from croupier_tournament.league.recipes import Recipe
from croupier_tournament.league.seeding import format_change, seed_rulesets
from croupier_tournament.store.paths import season_database
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader

_MATCHES_TO_RECHECK = 200
_START_AFRESH = "to start afresh, name a new file with --db"


class StoredLeague(NamedTuple):
    """A league's secret, and its rulesets and bots by database id. Absent bots are left out."""

    secret: Secret
    rulesets: dict[int, Ruleset]
    bots: dict[int, Entrant]


def start_or_resume(
    league: League, statuses: list[Readiness], host: Host, store: Store
) -> StoredLeague:
    """Bring the database up to date with the league file, in one transaction.

    `statuses` has the Readiness of each bot in `league.bots`. A change that would invalidate the
    stored matches raises InputError.
    """
    secret = _check_same_league(league, store) if store.settings() else Secret.new(league.seed)
    players = {bot.name: bot for bot in league.bots}
    league, statuses = as_seeded(league, statuses, store)
    if change := format_change(league, statuses, store):
        raise InputError(f"{store.path} was begun with {change}; put that back or, {_START_AFRESH}")
    scheduled = store.settings().get("meetings", 0) if league.format.is_planned else 0
    if scheduled > league.meetings:
        # A late bot must meet the others as often as they are due to meet each other.
        get_logger().warning(
            "`meetings` cannot be lowered; stop early with --until", kept=scheduled
        )
        league = replace(league, meetings=scheduled)
    with store.transaction():
        rulesets = _enrol_rulesets(league, store, secret)
        _record_changes(league, host, store)
        for id, (info, _) in store.listed_rulesets().items():
            if rulesets[id].scoring != info.scoring:
                store.update_ruleset(id, rulesets[id])
        store.update_settings(_settings(league, host, store.path))
        store.add_plugins(host.plugins, with_source=not league.is_final)
        bots = _enrol_bots(league, statuses, store)
        seed_rulesets(league, store)
        if league.format.is_planned:
            stored_schedule.extend_schedule(store, league)
    warn_of_seed(league.seed, league.bots)
    return StoredLeague(secret, rulesets, {id: players[bot.name] for id, bot in bots.items()})


def _settings(league: League, host: Host, database: Path) -> dict[str, object]:
    settings = asdict(league.settings) | {
        "kind": "league",
        "name": league.name,
        "meetings": league.meetings,
        "repeat_deals": league.repeat_deals,
        "plugins": _versions(host),
    }
    if league.qualification:
        versions = {name: each.fingerprint for name, each in league.qualifiers.items()}
        settings["qualified"] = {"terms": league.qualification.as_json(), "versions": versions}
    if league.is_final:
        season = season_database(league.path).resolve()
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            settings["season_database"] = os.path.relpath(season, database.resolve().parent)
    return settings


def _versions(host: Host) -> dict[str, str]:
    return {plugin.name: plugin.version for plugin in host.plugins if not plugin.error}


def _check_same_league(league: League, store: Store) -> Secret:
    """Refuse a database that this league file cannot resume, and otherwise return its secret."""
    settings = store.settings()
    if settings["kind"] != "league":
        raise InputError(f"{store.path} holds single matches; {_START_AFRESH}")
    if settings.get("closed"):
        raise InputError(f"{store.path} is closed, and its secret may be known; {_START_AFRESH}")
    if settings["name"] != league.name:
        raise InputError(f"{store.path} holds the league `{settings['name']}`; {_START_AFRESH}")
    secret = store.secret()
    if league.seed is not None and Secret.new(league.seed).key != secret.key:
        raise InputError(f"{store.path} was begun with another seed; {_START_AFRESH}")
    if settings["repeat_deals"] != league.repeat_deals:
        raise InputError(f"{store.path} was begun with another `repeat_deals`; {_START_AFRESH}")
    _check_same_sides(league, store)
    return secret


def _check_same_sides(league: League, store: Store) -> None:
    """Refuse to move a bot into or out of `against`, or to change to or from a gauntlet.

    Staff bots may be added and removed, but the stored tables must stay valid for the league.
    """
    was_staff = {bot.name: bot.staff for bot in store.bots().values()}
    if any(was_staff.values()) != bool(league.against):
        begun = "without" if league.against else "with"
        raise InputError(f"{store.path} was begun {begun} `against`; {_START_AFRESH}")
    for name in (bot.name for bot in league.bots if bot.name in was_staff):
        if was_staff[name] != (name in league.against):
            side = "in" if was_staff[name] else "not in"
            raise InputError(
                f"`{name}` was {side} `against` when it entered {store.path};"
                f" put it back or, {_START_AFRESH}"
            )


def _enrol_rulesets(league: League, store: Store, secret: Secret) -> dict[int, Ruleset]:
    """Store the new rulesets, refuse any that has changed or gone, and return them all by id.

    A season may drop a ruleset. Its matches are kept, and count again if it is put back.
    """
    fresh = {ruleset.identity: ruleset for ruleset in league.rulesets}
    reader = ReplayReader(store)
    rulesets = {}
    for id, (info, _) in reader.rulesets.items():
        if (ruleset := fresh.pop(info.identity, None)) is None:
            if league.season:
                continue
            raise InputError(
                f"{store.path} holds {info}, and {league.path} no longer does;"
                f" put it back or, {_START_AFRESH}"
            )
        is_alike = (ruleset.actions, ruleset.sides) == (info.actions, info.sides)
        if not is_alike or not _plays_as_before(ruleset, id, store, reader):
            raise InputError(
                f"the rules of {info} have changed since {store.path} was begun;"
                f" restore its plugins or, {_START_AFRESH}"
            )
        rulesets[id] = ruleset
    if league.season:
        store.update_settings({"dropped_rulesets": sorted(reader.rulesets.keys() - rulesets)})
    return rulesets | {store.add_ruleset(ruleset, secret): ruleset for ruleset in fresh.values()}


def _plays_as_before(ruleset: Ruleset, id: int, store: Store, reader: ReplayReader) -> bool:
    """Tell whether a ruleset's latest stored matches still verify under its present code."""
    secret = reader.rulesets[id].secret
    for row in store.sample(id, _MATCHES_TO_RECHECK):
        with reader.reporting_damage(row):
            if verify(reader.replay(row), ruleset, secret):
                return False
    return True


def _record_changes(league: League, host: Host, store: Store) -> None:
    """Warn of changed match settings and plugins, and record them for the standings.

    If a plugin has changed, void matches are deleted so that they are played again. Where later
    rounds were decided from them, they lose only their steps, which the new code may not accept.
    """
    log, settings, versions = get_logger(), store.settings(), _versions(host)
    changes = []
    for key, now in asdict(league.settings).items():
        if key != "processes" and (was := settings.get(key, now)) != now:
            log.warning("setting changed since the league began", key=key, was=was, now=now)
            changes.append({"what": key, "was": was, "now": now})
    for name, was in settings.get("plugins", {}).items():
        if (now := versions.get(name)) != was:
            log.warning("plugin changed; the latest replays still verify", plugin=name)
            changes.append({"what": f"plugin {name}", "was": was, "now": now})
            if league.format.is_planned:
                store.remove_matches(store.void_matches(), keep_steps=league.has_remote_bots)
            else:
                store.empty_void_matches()
    rank_by = {each.identity: each.rank_by for each in league.rulesets}
    for info, _ in store.rulesets().values():
        if (now := rank_by.get(info.identity, info.rank_by)) != info.rank_by:
            changes.append({"what": f"rank_by of {info.game}", "was": info.rank_by, "now": now})
    if changes and (last := store.last_match()):
        noted = [change | {"after_match": last} for change in changes]
        store.update_settings({"changes": settings.get("changes", []) + noted})


def _enrol_bots(league: League, statuses: list[Readiness], store: Store) -> dict[int, Entrant]:
    """Enter the league's bots, withdraw all others, and return those that can play, by id."""
    log, before = get_logger(), store.bots()
    started = {bot[:2]: bot.readiness for bot in before.values() if not bot.readiness.absence}
    store.withdraw_bots()
    bots = {}
    for bot, readiness in zip(league.bots, statuses, strict=True):
        identity, staff = (bot.name, bot.fingerprint), bot.name in league.against
        if readiness.absence:
            # A bot that started in an earlier run keeps its results, and its unplayed tables wait
            # for a later run.
            log.warning("bot left out of this run", bot=bot.name, reason=readiness.absence)
            store.enter_bot(*identity, started.get(identity, readiness), staff=staff)
        else:
            bots[id := store.enter_bot(*identity, readiness, staff=staff)] = bot
            if bot.name not in league.withdrawn:
                _record_how_it_runs(league, store, id, bot, readiness)
    for id, now in () if league.season else store.bots().items():  # A season expects changes.
        if not now.entered and before[id].entered and not now.readiness.absence:
            log.warning("bot changed or left, so its old matches no longer count", bot=now.name)
    return bots


def _record_how_it_runs(
    league: League, store: Store, id: int, bot: Entrant, readiness: Readiness
) -> None:
    """Store a bot's recipe, any token that it brings, and whether its partners are kept apart."""
    if not league.is_final:
        store.set_recipe(id, json.dumps(Recipe.of(bot, store.path).model_dump()))
    qualifier = league.qualifiers.get(bot.name) if isinstance(bot, RemoteBot) else None
    if qualifier and qualifier.token_hash and id not in store.tokens().values():
        store.set_token(id, qualifier.token_hash)
    has_partners = any(
        r.scoring.partnerships for r in league.rulesets if readiness.takes_part_in(r)
    )
    if has_partners and not is_sandboxed(bot):
        store.flag_unisolated(id)
