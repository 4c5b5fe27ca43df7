"""Keeping a league's stored schedule in step with its bots."""

import heapq
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from croupier.errors import InputError
from croupier.logs import get_logger
from croupier.ruleset import Ruleset, RulesetInfo
from croupier_tournament import schedule
from croupier_tournament.schedule import Tables
from croupier_tournament.store import Store

MAX_MATCHES = 50_000_000


class Fixtures(NamedTuple):
    """The tables of one round that are still to be played."""

    ruleset: int
    numbers: Tables
    deals: Tables
    tables: Tables


def check_size(fields: Mapping[Ruleset, int], meetings: int) -> None:
    """Refuse a league that is too large, given each ruleset's number of bots."""
    total = sum(schedule.size(bots, ruleset.seats, meetings) for ruleset, bots in fields.items())
    if total > MAX_MATCHES:
        raise InputError(
            f"{total:,} matches is over the limit of {MAX_MATCHES:,}; lower `meetings`"
        )


def top_up(store: Store, meetings: int) -> None:
    """Schedule whatever the entered bots still lack. Rulesets take turns, round by round."""
    entered = sorted((bot.name, id, bot) for id, bot in store.bots().items() if bot.entered)
    plans = []
    for id, (ruleset, _) in store.rulesets().items():
        field = np.array(
            [bot_id for _, bot_id, bot in entered if bot.attendance.plays(ruleset.game)]
        )
        rounds = _missing_rounds(store, id, ruleset, field, meetings)
        plans.append([(at / len(rounds), id, field[tables]) for at, tables in enumerate(rounds)])
    store.add_rounds(plan[1:] for plan in heapq.merge(*plans, key=lambda plan: plan[:2]))


def _missing_rounds(
    store: Store, id: int, ruleset: RulesetInfo, field: Tables, meetings: int
) -> list[Tables]:
    place_in_field = np.full(max(store.bots()) + 1, -1)
    place_in_field[field] = np.arange(len(field))
    stored = (place_in_field[each.tables] for each in store.rounds() if each.ruleset == id)
    counting = (tables[(tables >= 0).all(axis=1)] for tables in stored)
    if ruleset.seats == 1:
        played = sum(np.bincount(tables[:, 0], minlength=len(field)) for tables in counting)
        return schedule.solos(np.zeros(len(field), np.int64) + played, meetings)
    before = schedule.count_meetings(counting, len(field))
    if rounds := schedule.extend(before, ruleset.seats, meetings):
        fewest, most = schedule.spread(before + schedule.count_meetings(rounds, len(field)))
        get_logger().info(
            "scheduled",
            ruleset=str(ruleset),
            matches=sum(map(len, rounds)),
            meetings=fewest if fewest == most else f"{fewest} to {most}",
        )
    return rounds


def unplayed(store: Store, entered: Collection[int], from_match: int = 1) -> Iterator[Fixtures]:
    """Yield, in order, the scheduled tables of entered bots that have no stored match."""
    is_entered = np.zeros(2**16, bool)
    is_entered[list(entered)] = True
    for round in store.rounds(from_match):
        played = store.played_among(round.first_match, len(round.tables))
        if len(played) < len(round.tables):
            numbers = np.arange(round.numbers.start, round.numbers.stop)
            due = is_entered[round.tables].all(axis=1) & ~np.isin(numbers, played)
            yield Fixtures(round.ruleset, numbers[due], round.deals[due], round.tables[due])


def count_unplayed(store: Store, entered: Collection[int]) -> int:
    """Count what `unplayed` yields."""
    return sum(len(each.numbers) for each in unplayed(store, entered))
