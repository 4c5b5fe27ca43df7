"""Chooses each bot's most interesting replays: its latest fault, best win and worst loss."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from croupier.engine.faults import Cause
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import MatchRow

RECENT_MATCHES = 20_000
"""Wins and losses are chosen from this many of a ruleset's latest matches."""

FAULT, WIN, LOSS = REASONS = "Latest fault", "Best win", "Worst loss"
"""The reasons for choosing a match, in order of priority when a report is short of space."""


class Highlight(NamedTuple):
    """A match that was chosen for one bot, with a detail such as the opponent or the fault."""

    match: int
    detail: str


def highlights(
    store: Store, ruleset: int, ranks: Mapping[str, int], bots_with_faults: int
) -> dict[tuple[str, str], Highlight]:
    """Choose a ruleset's highlights, keyed by (bot, reason).

    `bots_with_faults` lets the search for faults stop once it has found one for each such bot.
    """
    names = {id: bot.name for id, bot in store.bots().items() if bot.entered and bot.name in ranks}
    faults = (
        _faults(store.search(rulesets=[ruleset], faulted=True), names, bots_with_faults)
        if bots_with_faults
        else {}
    )
    return faults | _upsets(store.sample(ruleset, RECENT_MATCHES), names, ranks)


def _faults(
    rows: Iterable[MatchRow], names: Mapping[int, str], wanted: int
) -> dict[tuple[str, str], Highlight]:
    found: dict[tuple[str, str], Highlight] = {}
    for row in rows:
        seated = json.loads(row.bots)
        if not names.keys() >= set(seated):
            continue
        for bot, cause in zip(seated, json.loads(row.faults or "[]"), strict=True):
            # A suspended bot does not play, so look further back for the fault that suspended it.
            if cause not in (None, Cause.SUSPENSION):
                found.setdefault((names[bot], FAULT), Highlight(row.id, cause))
        if len(found) == wanted:
            break
    return found


def _upsets(
    rows: Iterable[MatchRow], names: Mapping[int, str], ranks: Mapping[str, int]
) -> dict[tuple[str, str], Highlight]:
    """Find each bot's win over the highest-ranked opponent, and its loss to the lowest-ranked."""
    best: dict[tuple[str, str], tuple[int, Highlight]] = {}

    def consider(bot: str, reason: str, surprise: int, highlight: Highlight) -> None:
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
                consider(winner, WIN, surprise, Highlight(row.id, f"over {loser}"))
                consider(loser, LOSS, surprise, Highlight(row.id, f"to {winner}"))
    return {key: highlight for key, (_, highlight) in best.items()}
