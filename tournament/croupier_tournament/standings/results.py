"""Reading a ruleset's stored matches in one pass, keeping totals and a few bytes for each match."""

import itertools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.standings.ratings import Floats, Wins
from croupier_tournament.standings.scores import Bounds
from croupier_tournament.store.queries import Store
from croupier_tournament.store.rows import CAUSES, MatchColumns


class Totals:
    """Sums over the matches that count. The arrays are indexed by bot, unless stated otherwise.

    `rated` counts the matches in which some side came first.
    """

    def __init__(self, bots: int, sides: int) -> None:
        self.decisions = self.void = self.stopped = 0
        self.matches, self.rated, self.wins = np.zeros((3, bots))
        self.wins_by_side = np.zeros(sides)
        self.faults = np.zeros((bots, len(CAUSES)), int)
        """By bot and cause. The first column counts the matches without a fault."""
        self.meetings = np.zeros((bots, bots))
        self.above = np.zeros((bots, bots))
        """How often one bot was placed above another, with a half for each tie."""

    def add(self, columns: MatchColumns, wins: Wins) -> None:
        """Add a batch of matches, whose bots are given as indices into these arrays."""
        bots, places, shares = columns.bots, columns.places, wins.shares
        self.decisions += int(columns.decisions.sum())
        self.wins_by_side += shares.sum(axis=0)
        for total, values in (
            (self.matches, True),
            (self.rated, wins.firsts.any(axis=1, keepdims=True)),
            (self.wins, shares),
        ):
            weights = np.broadcast_to(values, bots.shape).ravel()
            total += np.bincount(bots.ravel(), weights, len(total))
        np.add.at(self.faults.ravel(), (bots * len(CAUSES) + columns.causes).ravel(), 1)
        for a, b in itertools.permutations(range(bots.shape[1]), 2):
            pairs = bots[:, a] * len(self.matches) + bots[:, b]
            np.add.at(self.meetings.ravel(), pairs, 1.0)
            np.add.at(self.above.ravel(), pairs, (1 + np.sign(places[:, b] - places[:, a])) / 2)


@dataclass(frozen=True)
class Results:
    """The totals, the winners and the scores of one ruleset's matches that count, by side."""

    totals: Totals
    wins: Wins
    scores: Floats
    """It has the rows of `wins`, with NaN for a fault and for a match that has no scores."""
    bounds: Bounds
    has_scores: bool

    @cached_property
    def charged_scores(self) -> Floats:
        """The scores by which bots are ranked, with the lowest in place of each NaN."""
        is_missing = np.isnan(self.scores)
        return self.bounds.charge(self.scores, is_missing) if self.has_scores else self.scores


def read_results(store: Store, id: int, ruleset: RulesetInfo, field: Sequence[int]) -> Results:
    """Read the matches between the bots whose ids are in `field`.

    In the results, each bot is numbered by its index in `field`.
    """
    index_in_field = np.full(max(field, default=0) + 2, -1)
    index_in_field[list(field)] = range(len(field))
    totals, deals = Totals(len(field), len(ruleset.sides)), _Deals(store, id)
    nothing = np.zeros((0, len(ruleset.sides)), bool)
    parts = [Wins(nothing.astype(np.uint16), nothing, np.zeros(0, "i4"))]
    scores, faults = [nothing.astype(float)], [nothing]
    for stored in store.columns(id, ruleset.seats):
        stored = stored.by_side(ruleset)
        stored = stored._replace(bots=index_in_field.take(stored.bots, mode="clip"))
        entered, void = (stored.bots >= 0).all(axis=1), stored.places[:, 0] == 0
        totals.void += int((entered & void).sum())
        columns = MatchColumns._make(column[entered & ~void] for column in stored)
        parts.append(Wins(columns.bots.astype(np.uint16), columns.places == 1, deals(columns.ids)))
        scores.append(columns.scores)
        faults.append(columns.causes != 0)
        totals.add(columns, parts[-1])
    stopped = store.stopped_matches(id, _lowest_step_limit(store))
    totals.stopped = sum(set(json.loads(row.bots)) <= set(field) for row in stopped)
    wins = Wins._make(map(np.concatenate, zip(*parts, strict=True)))
    order = wins.deals.argsort(kind="stable")
    by_deal = np.concatenate(scores)[order]
    bounds, has_scores = Bounds.of(ruleset, by_deal), not np.isnan(by_deal).all()
    by_deal[np.concatenate(faults)[order]] = np.nan
    return Results(
        totals, Wins._make(column[order] for column in wins), by_deal, bounds, has_scores
    )


def _lowest_step_limit(store: Store) -> int:
    """Return the lowest step limit under which any of a league's matches can have been played."""
    settings = store.settings()
    earlier = [each["was"] for each in settings.get("changes", []) if each["what"] == "step_limit"]
    return int(min([settings.get("step_limit", 1), *earlier]))


class _Deals:
    """Looks up matches' deals in the schedule."""

    def __init__(self, store: Store, ruleset: int) -> None:
        rotations = [
            (each.first_match, each.repeated, each.first_deal)
            for each in store.rounds()
            if each.ruleset == ruleset and each.rotation
        ]
        self._rotations = np.array([(0, 0, 0), *rotations])

    def __call__(self, matches: NDArray[np.int64]) -> NDArray[np.int32]:
        nearest = np.searchsorted(self._rotations[:, 0], matches, side="right") - 1
        first_match, repeated, first_deal = self._rotations[nearest].T
        index = matches - first_match
        return np.where(index < repeated, first_deal + index, matches).astype(np.int32)
