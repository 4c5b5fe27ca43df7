"""Win shares with the luck of the dice taken out."""

import math
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from croupier.analysis.luck import luck_of
from croupier.errors import InputError, errors_at
from croupier.plugins.host import Host
from croupier.rules.result import win_shares
from croupier.rules.waits import Result
from croupier_tournament.review.values import values_of
from croupier_tournament.standings.ratings import Z95
from croupier_tournament.store.replays import ReplayReader

# A few deals can agree by chance, and a rare mistake may not have shown yet. This adds the
# variance of one match that is a coin's toss.
_ONE_EVEN_MATCH = 1 / 4


class Share(NamedTuple):
    """A bot's win share without luck, and its 95% interval."""

    win_share: float
    interval: tuple[float, float]


def shares_without_luck(host: Host, reader: ReplayReader) -> dict[int, dict[str, Share]]:
    """Return each bot's share, by ruleset id and then by name, over the standings' matches.

    Only two-seat rulesets with values are there. If there are none, InputError says why.
    """
    rulesets = {id: each.info for id, each in reader.rulesets.items() if each.info.seats == 2}
    if not rulesets:
        raise InputError("luck is taken out only at tables of two")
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
        id: {bot: _share(each.values()) for (of, bot), each in deals.items() if of == id}
        for id in values
    }


def _share(deals: Collection[list[float]]) -> Share:
    """Average the results. Those of one deal share their dice, so they count as one sample."""
    matches = sum(map(len, deals))
    mean = sum(map(sum, deals)) / matches
    if len(deals) < 2:
        return Share(_possible(mean), (0.0, 1.0))
    scatter = sum((sum(deal) - len(deal) * mean) ** 2 for deal in deals)
    margin = Z95 * math.sqrt(scatter * len(deals) / (len(deals) - 1) + _ONE_EVEN_MATCH) / matches
    return Share(_possible(mean), (_possible(mean - margin), _possible(mean + margin)))


def _possible(share: float) -> float:
    return min(max(share, 0.0), 1.0)
