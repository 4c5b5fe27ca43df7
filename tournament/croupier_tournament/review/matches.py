"""Finds the matches of one bot in a database or an export, for a review."""

import json
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from croupier.errors import errors_at, match_name
from croupier.replays.replay import Replay
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.store.match_record import exported_matches, is_export
from croupier_tournament.store.queries import Store, StoredBot
from croupier_tournament.store.replays import ReplayReader


class Seated(NamedTuple):
    """A match that is not void, and a seat that the bot had in it."""

    replay: Replay
    seat: int


class BotMatches(NamedTuple):
    """A bot's matches in each ruleset in which it has any, latest first."""

    file: Path
    name: str
    by_ruleset: list[tuple[RulesetInfo, Iterable[Seated]]]


@contextmanager
def matches_of(file: Path, typed: str, limit: int) -> Iterator[BotMatches]:
    """Find the latest `limit` matches in each ruleset of the bot whose name was `typed`."""
    if is_export(file):
        yield _in_export(file, typed, limit)
    else:
        with Store.reading(file) as store:
            yield _in_database(store, typed, limit)


def _in_database(store: Store, typed: str, limit: int) -> BotMatches:
    """Find the matches of the version of the bot that is entered now, or else of its latest."""
    reader = ReplayReader(store)
    with errors_at(store.path):
        name = match_name("bot", typed, {bot.name for bot in reader.bots.values()})
    _, latest = max((bot.entered, id) for id, bot in reader.bots.items() if bot.name == name)
    # Each `play` or `duel` stores its ruleset under a new id, with a secret of its own, so several
    # ids can stand for the same ruleset.
    ids_by_identity = defaultdict(list)
    for id, each in reader.rulesets.items():
        ids_by_identity[each.info.identity].append(id)

    def seated(ids: list[int], bot: StoredBot = reader.bots[latest]) -> Iterator[Seated]:
        for row in store.search(rulesets=ids, bot=name):
            with reader.reporting_damage(row):
                replay, bots = reader.replay(row), reader.seated(row)
            if not replay.void:
                yield from (Seated(replay, seat) for seat, each in enumerate(bots) if each is bot)

    played = [ids for ids in ids_by_identity.values() if any(seated(ids))]
    return BotMatches(
        store.path,
        name,
        [(reader.rulesets[ids[0]].info, islice(seated(ids), limit)) for ids in played],
    )


def _in_export(file: Path, typed: str, limit: int) -> BotMatches:
    """Find every match that has the bot's name, as an export does not tell versions apart."""
    names = {name for each in exported_matches(file) for name in each.replay.bots}
    with errors_at(file):
        name = match_name("bot", typed, names)
    latest: defaultdict[str, deque[Seated]] = defaultdict(lambda: deque(maxlen=limit))
    for replay in (each.replay for each in exported_matches(file) if not each.replay.void):
        ruleset = json.dumps([replay.game, replay.rules, replay.options, replay.seats])
        for seat in reversed([seat for seat, bot in enumerate(replay.bots) if bot == name]):
            latest[ruleset].appendleft(Seated(replay, seat))
    return BotMatches(file, name, [(_ruleset_of(each[0].replay), each) for each in latest.values()])


def _ruleset_of(replay: Replay) -> RulesetInfo:
    return RulesetInfo(replay.game, replay.rules, replay.options, replay.seats, actions=())
