"""Estimates win shares with the luck of the dice subtracted.

A match's luck is used as a control variate. Its expected value is zero, so subtracting it from each
result leaves the expected win share unchanged, and with good values it reduces the variance.
"""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from croupier.analysis.luck import luck_of
from croupier.errors import InputError, errors_at
from croupier.plugins.host import Host
from croupier.rules.result import win_shares
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.waits import Result
from croupier_tournament.review.values import values_of
from croupier_tournament.standings.ratings import Z95
from croupier_tournament.store.replays import ReplayReader

# The variance of one fair coin toss, which is added to that of the total. Without it, the interval
# would be too narrow when a few deals agree by chance or a rare mistake has not yet occurred.
_EXTRA_VARIANCE = 1 / 4


class Share(NamedTuple):
    """A bot's win share without luck, and its 95% interval."""

    win_share: float
    interval: tuple[float, float]


def shares_without_luck(host: Host, reader: ReplayReader) -> dict[int, dict[str, Share]]:
    """Return each bot's share, by ruleset id and then by name, over the standings' matches.

    Only rulesets that have two seats and values are included. If there are none, an InputError says
    why.
    """
    rulesets = {id: each.info for id, each in reader.rulesets.items() if _is_for_two(each.info)}
    if not rulesets:
        raise InputError("luck can be taken out only in games with two seats, played for wins")
    values, _ = values_of(host, rulesets)
    deals: dict[tuple[int, str], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in reader.rows(None):
        if row.ruleset not in values or not row.places:
            continue
        with reader.reporting_damage(row):
            if not all(bot.entered for bot in reader.seated(row)):
                continue
            replay = reader.replay(row)
        with errors_at(f"match {row.id}"):
            lucks = luck_of(values[row.ruleset], replay)
        wins = win_shares(Result(replay.places))
        for bot, win, luck in zip(replay.bots, wins, lucks, strict=True):
            deals[row.ruleset, bot][replay.deal or 0].append(win - luck)
    return {
        id: {bot: _share(each.values()) for (ruleset, bot), each in deals.items() if ruleset == id}
        for id in values
    }


def _is_for_two(ruleset: RulesetInfo) -> bool:
    return ruleset.seats == 2 and ruleset.rank_by == "wins"


def _share(deals: Collection[list[float]]) -> Share:
    """Return the mean result and its 95% interval, given the results grouped by deal.

    The matches of one deal share their dice and are not independent, so the standard error is
    cluster-robust, with each deal as a cluster.
    """
    matches = sum(map(len, deals))
    mean = sum(map(sum, deals)) / matches
    if len(deals) < 2:
        return Share(_clipped(mean), (0.0, 1.0))
    sum_of_squares = sum((sum(deal) - len(deal) * mean) ** 2 for deal in deals)
    margin = (
        Z95 * math.sqrt(sum_of_squares * len(deals) / (len(deals) - 1) + _EXTRA_VARIANCE) / matches
    )
    return Share(_clipped(mean), (_clipped(mean - margin), _clipped(mean + margin)))


def _clipped(share: float) -> float:
    return min(max(share, 0.0), 1.0)
