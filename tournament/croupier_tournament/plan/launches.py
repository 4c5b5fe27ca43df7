"""Estimating how often a run will launch its bots, and how many turns each will get at once."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.league.load import League
from croupier_tournament.league.stored_schedule import DEALS_BEFORE_REPEATING, scheduler_for
from croupier_tournament.plan.size import ScheduleSize
from croupier_tournament.run.play_order import in_bands
from croupier_tournament.run.table_picker import most_in_play
from croupier_tournament.schedule.order import arrange_rounds
from croupier_tournament.schedule.tables import Tables

_QUICK_SECONDS, _MOST_TURNS = 1e-4, 256


def count_relaunches(
    league: League, ruleset: RulesetInfo, field: Sequence[Entrant], size: ScheduleSize, room: int
) -> float:
    """Estimate the launches that one ruleset needs, beyond the first of each bot.

    Bots are launched again before a deal is repeated, and whenever more of them play than there is
    `room` for.
    """
    launched = {index for index, bot in enumerate(field) if isinstance(bot, LaunchedBot)}
    lives = size.passes if league.repeat_deals else 1
    lives *= math.ceil(size.matches / lives / DEALS_BEFORE_REPEATING) if lives > 1 else 1
    for_repeats = len(launched) * (lives - 1)
    if len(launched) <= room:
        return for_repeats
    if not league.format.is_planned:  # Each round has fewer bots to launch, or about as many.
        return size.passes * (len(launched) - room)
    scheduler = scheduler_for(league, ruleset, [bot.name for bot in field])
    first, *_ = arrange_rounds(scheduler.extend([]), len(field))
    if len(ruleset.sides) == 2 and not league.repeat_deals:
        pairings = np.unique(first, axis=0)
        order = pairings[in_bands(pairings, room)]
    else:
        order = first
    each_round = _launches_for(order, launched, room) - room  # It begins with `room` alive.
    return max(room + each_round * size.matches / len(first) - len(launched), for_repeats)


def turns_at_once(field: Sequence[Entrant]) -> int:
    """Estimate how many turns wait for a launched bot, as the matches in play are shared out.

    It takes the bots to be quick, because the size of a batch hardly matters to the others.
    """
    launched = max(sum(isinstance(bot, LaunchedBot) for bot in field), 1)
    return min(math.ceil(most_in_play(launched, _QUICK_SECONDS) / launched), _MOST_TURNS)


def _launches_for(tables: Tables, launched: set[int], room: int) -> int:
    """Cut tables into blocks as a run does, and count the bots that each finds not alive."""
    launches, alive, block = 0, set[int](), set[int]()
    for table in tables.tolist():
        if len(block) + len(new := launched.intersection(table) - block) > room:
            launches += len(block - alive)
            alive = block.union(islice(alive - block, max(room - len(block), 0)))
            block, new = set(), launched.intersection(table)
        block |= new
    return launches + len(block - alive)
