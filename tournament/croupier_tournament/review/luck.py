"""Estimates win shares, or mean scores, with the luck of the dice subtracted.

A match's luck is used as a control variate. Its expected value is zero, so subtracting it from each
result leaves the expected result unchanged, and with good values it reduces the variance.
"""

import math
from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from croupier.analysis.chances import LearnedValues, predicts_scores
from croupier.analysis.luck import luck_by_side, luck_of
from croupier.console.progress import progress
from croupier.errors import InputError, errors_at
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.values import Values
from croupier_tournament.review.values import values_of
from croupier_tournament.standings.control_variate import luck_weights
from croupier_tournament.standings.ratings import Z95, Floats
from croupier_tournament.standings.scores import Bounds, side_results
from croupier_tournament.store.replays import ReplayReader

# The variance of one fair coin toss, which is added to that of the total. Without it, the interval
# would be too narrow when a few deals agree by chance or a rare mistake has not yet occurred.
_EXTRA_VARIANCE = 1 / 4


class Estimate(NamedTuple):
    """A bot's win share or mean score without luck, and its 95% interval."""

    mean: float
    interval: tuple[float, float]


def results_without_luck(host: Host, reader: ReplayReader) -> dict[int, dict[str, Estimate]]:
    """Return each bot's estimate, by ruleset id and then by name, over the standings' matches.

    Only rulesets that have values for what they are ranked by are included. If there are none, an
    InputError says why.
    """
    rulesets = {id: each.info for id, each in reader.rulesets.items()}
    tallies = {
        id: _Tally(rulesets[id], values)
        for id, values in values_of(host, rulesets)[0].items()
        if predicts_scores(values) == (rulesets[id].rank_by == "score")
    }
    if not tallies:
        raise InputError(
            "the values do not predict what the bots are ranked by;"
            " `croupier learn --rank-by` fits some for --values"
        )
    with progress(reader.latest()) as show:
        for row in reader.rows(None):
            if row.ruleset not in tallies or not row.places:
                continue
            with reader.reporting_damage(row):
                if not all(bot.entered for bot in reader.seated(row)):
                    continue
                replay = reader.replay(row)
            with errors_at(f"match {row.id}"):
                tallies[row.ruleset].add(replay)
            show(row.id)
    return {id: tally.estimates() for id, tally in tallies.items()}


class _Tally:
    """The deal, the result and the luck of each bot's matches in one ruleset."""

    def __init__(self, ruleset: RulesetInfo, values: Values) -> None:
        self._ruleset = ruleset
        self._values = values
        self._rows: defaultdict[str, list[tuple[int, float, bool, float]]] = defaultdict(list)

    def add(self, replay: Replay) -> None:
        ruleset = self._ruleset
        results, is_charged = side_results(ruleset, replay)
        luck = luck_by_side(ruleset, luck_of(self._values, replay))
        for side, bot in enumerate(ruleset.by_side(replay.bots)):
            self._rows[bot].append((replay.deal or 0, results[side], is_charged[side], luck[side]))

    def estimates(self) -> dict[str, Estimate]:
        columns = {bot: np.array(rows, float).T for bot, rows in self._rows.items()}
        bounds = Bounds(0.0, 1.0)
        if columns and self._ruleset.rank_by == "score":
            bounds = Bounds.of(self._ruleset, np.hstack([each[1] for each in columns.values()]))
        estimate = partial(_estimate, weighs_luck=isinstance(self._values, LearnedValues))
        return {
            bot: estimate(deals, bounds.charge(results, is_charged != 0), luck, bounds)
            for bot, (deals, results, is_charged, luck) in columns.items()
        }


def _estimate(
    deals: Floats, results: Floats, luck: Floats, bounds: Bounds, *, weighs_luck: bool = False
) -> Estimate:
    """Return the mean result and its 95% interval.

    The matches of one deal share their dice and are not independent, so the standard error is
    cluster-robust, with each deal as a cluster.
    """
    _, cluster, sizes = np.unique(deals, return_inverse=True, return_counts=True)
    results, luck = (np.bincount(cluster, each).astype(float) for each in (results, luck))
    if weighs_luck:
        luck *= luck_weights(results / sizes, luck / sizes)
    mean, margin = float((results - luck).sum()) / len(deals), math.inf
    if len(sizes) > 1:
        squares = ((results - luck - sizes * mean) ** 2).sum() * len(sizes) / (len(sizes) - 1)
        margin = Z95 * math.sqrt(squares + _EXTRA_VARIANCE * bounds.width**2) / len(deals)
    middle, low, high = np.clip([mean, mean - margin, mean + margin], *bounds).tolist()
    return Estimate(middle, (low, high))
