"""Extending a league's stored schedule as its bots, rulesets and `meetings` change."""

import heapq
from collections.abc import Iterable, Sequence

import numpy as np

from croupier.bots.entrant import Readiness, remembers_deals
from croupier.console.logs import get_logger
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.formats.planned import PlannedFormat
from croupier_tournament.league.load import League
from croupier_tournament.league.seeding import format_calls, seeded
from croupier_tournament.schedule.bot_versions import inherited_tables
from croupier_tournament.schedule.order import arrange_rounds, dealt_out
from croupier_tournament.schedule.round import Round
from croupier_tournament.schedule.scheduler import Scheduler
from croupier_tournament.schedule.tables import Tables
from croupier_tournament.store.queries import Store

MAX_MATCHES = 50_000_000
# Every launched bot is restarted before a deal is repeated, so that it cannot remember the dice.
# Playing this many deals before repeating any keeps those restarts rare.
DEALS_BEFORE_REPEATING = 20_000


def scheduler_for(league: League, ruleset: RulesetInfo, field: Sequence[str]) -> Scheduler:
    """Return the Scheduler of a planned format, given the names of the bots that play a ruleset.

    Raise InputError if the format objects, as a gauntlet does to having too few staff bots.
    """
    options = {"meetings": league.meetings, "repeat_deals": league.repeat_deals}
    format = league.format.format(
        field, len(ruleset.sides), ruleset.rank_by, against=sorted(league.against), **options
    )
    assert isinstance(format, PlannedFormat)
    if objection := format.objection():
        raise InputError(f"{ruleset}: {objection}")
    return format.scheduler()


def awaits_teams(league: League, ruleset: RulesetInfo, field: Sequence[str]) -> bool:
    """Tell whether this is a season in which a ruleset cannot begin until more teams hand in."""
    is_too_small = len(field) < len(ruleset.sides) or league.against.issuperset(field)
    return league.season is not None and is_too_small


def check_field(league: League, ruleset: RulesetInfo, field: Sequence[str]) -> int:
    """Refuse a field that the format objects to. Count the matches that are known before play."""
    if not league.format.is_planned:
        format_calls(league, ruleset, seeded(league, field, Secret.new())).check_playable()
        return 0
    return (
        0 if awaits_teams(league, ruleset, field) else scheduler_for(league, ruleset, field).size()
    )


def check_schedule(league: League, statuses: Sequence[Readiness]) -> None:
    """Refuse a field that cannot be seated, and a league that is too large."""
    by_bot, total = list(zip(league.bots, statuses, strict=True)), 0
    for ruleset in league.rulesets:
        field = [bot.name for bot, readiness in by_bot if readiness.takes_part_in(ruleset)]
        total += check_field(league, ruleset, field)
    if total > MAX_MATCHES:
        raise InputError(
            f"{total:,} matches is over the limit of {MAX_MATCHES:,}; lower `meetings`"
        )


def extend_schedule(store: Store, league: League) -> None:
    """Add the rounds of a planned format that the entered bots still lack.

    The rulesets' rounds are interleaved, so that all of the rulesets progress at the same rate.
    """
    names = {bot.name for bot in league.bots if remembers_deals(bot)}
    unforgetting = [id for id, bot in store.bots().items() if bot.name in names]
    plans, queues = {}, []
    for id, (ruleset, _) in store.listed_rulesets().items():
        rounds, plays = _missing_rounds(store, league, id, ruleset)
        plans[id] = [_first_play(id, tables, unforgetting, repeat=plays > 1) for tables in rounds]
        order = list(_play_order(rounds, plays))
        queues.append([(at / len(order), id, *each) for at, each in enumerate(order)])
    for _, id, index, rotation in heapq.merge(*queues):
        if rotation:
            store.add_round(plans[id][index].rotated(rotation))
        else:
            plans[id][index] = store.add_round(plans[id][index])


def _missing_rounds(
    store: Store, league: League, id: int, ruleset: RulesetInfo
) -> tuple[list[Tables], int]:
    """Return the first plays that a ruleset lacks, and how often each deal is to be played."""
    bots = store.bots()
    field = {bot.name: bot_id for bot_id, bot in store.field(ruleset).items()}
    if awaits_teams(league, ruleset, list(field)):
        return [], 1
    scheduler, ids = scheduler_for(league, ruleset, list(field)), np.array(list(field.values()))
    current, numbers = np.full((2, max(bots) + 1), -1)
    current[list(bots)] = [field.get(bot.name, -1) for bot in bots.values()]
    numbers[ids] = range(len(ids))

    stored = [each.tables for each in store.rounds() if each.ruleset == id and not each.rotation]
    kept = [tables[(tables >= 0).all(axis=1)] for tables in (numbers[each] for each in stored)]
    if league.season is None:
        rounds = [numbers[tables] for tables in inherited_tables(stored, current)]
    elif len(ruleset.sides) > 2:
        rounds = dealt_out(
            [numbers[tables] for tables in inherited_tables(stored, current)], len(ids)
        )
    else:
        rounds = []  # With two seats, the scheduler adds just the tables that would be inherited.
    rounds = arrange_rounds(rounds + scheduler.extend(kept + rounds), scheduler.bots)
    if rounds:
        fewest, most = scheduler.spread(kept + rounds)
        get_logger().info(
            "scheduled",
            ruleset=str(ruleset),
            matches=sum(map(len, rounds)) * scheduler.plays,
            meetings=fewest if fewest == most else f"{fewest} to {most}",
        )
    return [ids.astype(np.uint16)[tables] for tables in rounds], scheduler.plays


def _first_play(ruleset: int, tables: Tables, unforgetting: list[int], *, repeat: bool) -> Round:
    """Make the round in which these tables are first played.

    No restart makes a remote or networked bot forget a deal. So with repeated deals, its tables go
    at the end of the round, where they get new deals in every rotation.
    """
    if not repeat:
        return Round(0, ruleset, tables)
    fresh = np.isin(tables, unforgetting).any(axis=1)
    return Round(0, ruleset, tables[fresh.argsort(kind="stable")], repeated=int((~fresh).sum()))


def _play_order(rounds: Sequence[Tables], plays: int) -> Iterable[tuple[int, int]]:
    """Yield pairs of a round's index and a rotation, in the order of play.

    Rounds are taken in groups of at least `DEALS_BEFORE_REPEATING` deals, apart from the last
    group. A whole group is played in one rotation before it is played in the next.
    """
    start = deals = 0
    for stop, tables in enumerate(rounds, 1):
        deals += len(tables)
        if deals >= DEALS_BEFORE_REPEATING or stop == len(rounds):
            yield from (
                (index, rotation) for rotation in range(plays) for index in range(start, stop)
            )
            start, deals = stop, 0
