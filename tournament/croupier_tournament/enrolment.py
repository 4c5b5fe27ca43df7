"""Writing a league into its database, or checking that it is the one already there."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import NamedTuple

from croupier.bots.entrant import Entrant, Output
from croupier.dice import Secret
from croupier.errors import InputError, at
from croupier.host import Host
from croupier.logs import get_logger
from croupier.replay import DamagedReplayError
from croupier.roll_call import Attendance, call_roll, warn_of_seed
from croupier.ruleset import Ruleset, RulesetInfo
from croupier.text import counted
from croupier.verify import verify
from croupier_tournament import fixtures
from croupier_tournament.archive import Archive
from croupier_tournament.league import League
from croupier_tournament.store import Store

_MATCHES_TO_RECHECK = 200
_START_AFRESH = "to start afresh, name a new file with --db"


class Enrolled(NamedTuple):
    """A league's rulesets and bots under the ids that its database gave them."""

    secret: Secret
    rulesets: dict[int, Ruleset]
    bots: dict[int, Entrant]


def take_attendance(league: League, output: Output) -> list[Attendance]:
    """Start each bot once, and make sure that enough are present for every ruleset."""
    attendances = call_roll(league.bots, league.terms, output)
    present = list(zip(league.bots, attendances, strict=True))
    fields = {each: sum(a.plays(each.game) for a in attendances) for each in league.rulesets}
    with at(league.path):
        for bot, attendance in present:
            if not attendance.absence and not any(attendance.plays(each.game) for each in fields):
                games = ", ".join(attendance.games)
                raise InputError(f"bot `{bot.name}` plays only {games}; remove it, or add its game")
        for ruleset, bots in fields.items():
            if bots < ruleset.seats:
                absent = [f"`{bot.name}` {a.absence}" for bot, a in present if a.absence]
                remedy = f"fix the bots that did not start: {absent[0]}" if absent else "add bots"
                raise InputError(f"{ruleset} has only {counted(bots, 'bot')} to seat; {remedy}")
        fixtures.check_size(dict(fields.items()), league.meetings)
    return attendances


def enrol(league: League, attendances: list[Attendance], host: Host, store: Store) -> Enrolled:
    """Bring the database up to date with the league file, all at once or not at all."""
    secret = _check_same_league(league, store) if store.settings() else Secret.new(league.seed)
    with store.transaction():
        rulesets = _enrol_rulesets(league, store, secret)
        _note_changes(league, host, store)
        store.update_settings(_settings(league))
        store.add_plugins(host.plugins)
        bots = _enrol_bots(league, attendances, store)
        fixtures.top_up(store, league.meetings)
    warn_of_seed(league.seed, league.bots)
    return Enrolled(secret, rulesets, bots)


def _settings(league: League) -> dict[str, object]:
    basics = {"kind": "league", "name": league.name, "meetings": league.meetings}
    return basics | asdict(league.terms)


def _check_same_league(league: League, store: Store) -> Secret:
    settings = store.settings()
    if settings["kind"] != "league":
        raise InputError(f"{store.path} holds single matches; {_START_AFRESH}")
    if settings.get("closed"):
        raise InputError(f"{store.path} is closed, and its secret may be known; {_START_AFRESH}")
    if settings["name"] != league.name:
        raise InputError(f"{store.path} holds the league `{settings['name']}`; {_START_AFRESH}")
    secret = next(iter(store.rulesets().values())).secret
    if league.seed is not None and Secret.new(league.seed).key != secret.key:
        raise InputError(f"{store.path} was begun with another seed; {_START_AFRESH}")
    return secret


def _enrol_rulesets(league: League, store: Store, secret: Secret) -> dict[int, Ruleset]:
    fresh = {_recipe(ruleset): ruleset for ruleset in league.rulesets}
    archive = Archive(store)
    rulesets = {}
    for id, (info, _) in archive.rulesets.items():
        if (ruleset := fresh.pop(_recipe(info), None)) is None:
            raise InputError(
                f"{store.path} holds {info}, and {league.path} no longer does;"
                f" put it back or, {_START_AFRESH}"
            )
        if ruleset.actions != info.actions or not _plays_as_before(ruleset, id, store, archive):
            raise InputError(
                f"the rules of {info} have changed since {store.path} was begun;"
                f" restore its plugins or, {_START_AFRESH}"
            )
        rulesets[id] = ruleset
    return rulesets | {store.add_ruleset(ruleset, secret): ruleset for ruleset in fresh.values()}


def _recipe(ruleset: RulesetInfo) -> tuple[object, ...]:
    return ruleset.game, ruleset.rules, _canonical(ruleset.options), ruleset.seats


def _canonical(options: Mapping[str, object]) -> str:
    return json.dumps(json.loads(json.dumps(options), parse_int=float), sort_keys=True)


def _plays_as_before(ruleset: Ruleset, id: int, store: Store, archive: Archive) -> bool:
    secret = archive.rulesets[id].secret
    for row in store.sample(id, _MATCHES_TO_RECHECK):
        try:
            if verify(archive.replay(row), ruleset, secret):
                return False
        except DamagedReplayError as error:
            raise InputError(f"{store.path}, match {row.id}: {error}; {_START_AFRESH}") from error
    return True


def _note_changes(league: League, host: Host, store: Store) -> None:
    log, settings, versions = get_logger(), store.settings(), store.plugin_versions()
    for key, now in asdict(league.terms).items():
        if settings.get(key, now) != now:
            log.warning("changed since the league began", key=key, was=settings[key], now=now)
    names = {name for name, _ in versions}
    for plugin in host.plugins:
        if plugin.name in names and (plugin.name, plugin.version) not in versions:
            log.warning("plugin changed; the latest replays still verify", plugin=plugin.name)


def _enrol_bots(league: League, attendances: list[Attendance], store: Store) -> dict[int, Entrant]:
    log, before = get_logger(), store.bots()
    started_before = {
        bot[:2]: bot.attendance for bot in before.values() if not bot.attendance.absence
    }
    store.withdraw_bots()
    bots = {}
    for bot, attendance in zip(league.bots, attendances, strict=True):
        if attendance.absence:
            log.warning("bot did not start", bot=bot.name, reason=attendance.absence)
            # One that has been scheduled keeps its tables. If it fails there too, those are faults.
            attendance = started_before.get((bot.name, bot.fingerprint), attendance)
        bots[store.enter_bot(bot.name, bot.fingerprint, attendance)] = bot
    for id, old in before.items():
        if old.entered and id not in bots and not old.attendance.absence:
            log.warning("bot changed or left, so its old matches no longer count", bot=old.name)
    return bots
