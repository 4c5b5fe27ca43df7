"""Choosing the replays that are worth watching."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from croupier.engine.faults import Cause
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import MatchRow

LATEST = 20_000
"""Wins and losses are chosen among this many of a game's latest matches."""

FAULT, WIN, LOSS = REASONS = "Latest fault", "Best win", "Worst loss"
"""In the order in which they claim room in a report."""


class Highlight(NamedTuple):
    """A match that says something about one bot."""

    match: int
    detail: str


def highlights(
    store: Store, ruleset: int, ranks: Mapping[str, int], faulty: int
) -> dict[tuple[str, str], Highlight]:
    """Choose matches, by bot and reason. `faulty` is how many of the bots have faults."""
    names = {id: bot.name for id, bot in store.bots().items() if bot.entered and bot.name in ranks}
    faults = (
        _faults(store.search(rulesets=[ruleset], faulted=True), names, faulty) if faulty else {}
    )
    return faults | _upsets(store.sample(ruleset, LATEST), names, ranks)


def _faults(
    rows: Iterable[MatchRow], names: Mapping[int, str], wanted: int
) -> dict[tuple[str, str], Highlight]:
    found: dict[tuple[str, str], Highlight] = {}
    for row in rows:
        seated = json.loads(row.bots)
        if not names.keys() >= set(seated):
            continue
        for bot, cause in zip(seated, json.loads(row.faults or "[]"), strict=True):
            # A forfeit shows nothing of the bot. What got it suspended comes earlier.
            if cause not in (None, Cause.SUSPENSION):
                found.setdefault((names[bot], FAULT), Highlight(row.id, cause))
        if len(found) == wanted:
            break
    return found


def _upsets(
    rows: Iterable[MatchRow], names: Mapping[int, str], ranks: Mapping[str, int]
) -> dict[tuple[str, str], Highlight]:
    """Find each bot's win over the highest in the table, and its loss to the lowest."""
    best: dict[tuple[str, str], tuple[int, Highlight]] = {}

    def offer(bot: str, reason: str, surprise: int, highlight: Highlight) -> None:
        if (bot, reason) not in best or surprise > best[bot, reason][0]:
            best[bot, reason] = surprise, highlight

    for row in rows:
        seated = json.loads(row.bots)
        if row.faults or not names.keys() >= set(seated):
            continue
        places = dict(
            zip(map(names.__getitem__, seated), json.loads(row.places or ""), strict=True)
        )
        losers = [bot for bot, place in places.items() if place > 1]
        for winner in sorted(places.keys() - losers):
            for loser in losers:
                surprise = ranks[winner] - ranks[loser]
                offer(winner, WIN, surprise, Highlight(row.id, f"over {loser}"))
                offer(loser, LOSS, surprise, Highlight(row.id, f"to {winner}"))
    return {key: highlight for key, (_, highlight) in best.items()}
