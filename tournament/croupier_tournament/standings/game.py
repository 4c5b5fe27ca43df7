"""The standings of one ruleset."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.standings.ranking import ranking
from croupier_tournament.standings.ratings import (
    Estimates,
    Flags,
    Floats,
    effective_sample_sizes,
    fit_ratings,
    wilson_interval,
)
from croupier_tournament.standings.results import Results, Totals
from croupier_tournament.standings.scores import Bounds, MeanScores
from croupier_tournament.store.rows import CAUSES


@dataclass(frozen=True)
class GameStandings:
    """One entry of the document's `games`, and what the overall standings and a final need."""

    document: dict[str, Any]
    rated: list[str]
    """The names of the bots that have a rating or, if they are ranked by score, a mean score."""
    ratings: Estimates
    """The ratings of the bots in `rated`, in that order. Mean scores are put on the same scale."""
    bounds: Bounds

    @classmethod
    def of(cls, ruleset: RulesetInfo, names: list[str], results: Results) -> Self:
        """Rate and rank the bots. `results` numbers each bot by its index in `names`."""
        totals, matches = results.totals, len(results.wins.deals)
        means_of = partial(MeanScores.of, results.wins, bots=len(names), bounds=results.bounds)
        labels: list[str | None] = [None] * len(names)
        if by_score := ruleset.rank_by == "score":
            scores = means_of(results.charged_scores)
            rated = scores.counts > 0
            ratings, ranks = scores.as_ratings(), ranking(scores.means, rated)
            if ruleset.seats == 1:  # Programs rely on its `mean_score` leaving the faults out.
                scores = means_of(results.scores)
        else:
            scores = means_of(results.scores)
            rated, labels = totals.rated > 0, [_label(totals, bot) for bot in range(len(names))]
            ratings = fit_ratings(results.wins, _bots_to_centre_on(labels, rated))
            ranks = ranking(ratings, rated)
        effective_size = effective_sample_sizes(
            results.wins, totals.wins / np.maximum(totals.matches, 1)
        )
        rows = [
            {"rank": rank_fields["rank"], "bot": names[bot]}
            | _win_fields(totals, bot, float(effective_size[bot]))
            | _rating_fields(ratings if rated[bot] and not by_score else None, bot)
            | rank_fields
            | {"label": labels[bot]}
            | _score_fields(scores, bot)
            | _fault_fields(totals, bot)
            for bot, rank_fields in ranks.items()
        ]
        wins_by_side = totals.wins_by_side / (totals.wins_by_side.sum() or 1)
        document = {
            **ruleset.as_json(),
            "rank_by": ruleset.rank_by,
            "sides": [list(seats) for seats in ruleset.sides],
            "matches": matches,
            "decisions": totals.decisions,
            "has_decisions": totals.decisions > 0 if matches else len(ruleset.actions) > 1,
            "void": totals.void,
            "stopped": totals.stopped,
            "wins_by_seat": list(ruleset.by_seat(wins_by_side.tolist())),
            "scores_by_seat": None,
            "fault_score": None,
            "standings": rows,
            "head_to_head": _head_to_head(results, names, list(ranks), by_score=by_score),
        }
        if by_score and rated.any():
            by_side = results.charged_scores.mean(axis=0).tolist()
            document["scores_by_seat"] = list(ruleset.by_seat(by_side))
            document["fault_score"] = results.bounds.low
        rated_names = [names[bot] for bot in np.flatnonzero(rated)]
        return cls(document, rated_names, ratings.among(rated), results.bounds)


def _label(totals: Totals, bot: int) -> str | None:
    """Return the reason that a bot's rating is uninformative, or None if there is none."""
    if not totals.rated[bot]:
        return "no rated matches"
    if not totals.wins[bot]:
        return "never won"
    return "never lost" if totals.wins[bot] == totals.rated[bot] else None


def _bots_to_centre_on(labels: list[str | None], rated: Flags) -> Flags:
    """Choose the bots whose mean rating is to be 0.

    These are the bots without a label if there are two or more, or else the rated bots, or else
    all.
    """
    ordinary = np.array([label is None for label in labels], bool)
    # Centring on a single bot would rate it exactly 0, with an interval of no width.
    return next((each for each in (ordinary, rated) if each.sum() > 1), np.ones_like(rated))


def _win_fields(totals: Totals, bot: int, effective_size: float) -> dict[str, Any]:
    """Return a bot's win share, with a Wilson interval for its effective sample size."""
    if not (matches := int(totals.matches[bot])):
        return {"matches": 0, "win_share": None, "win_share_interval": None}
    share = float(totals.wins[bot]) / matches
    interval = wilson_interval(share * effective_size, effective_size)
    return {"matches": matches, "win_share": share, "win_share_interval": interval}


def _rating_fields(ratings: Estimates | None, bot: int) -> dict[str, Any]:
    if ratings is None:
        return {"rating": None, "rating_interval": None}
    value = round(float(ratings.values[bot]), 6) + 0.0
    return {"rating": value, "rating_interval": ratings.interval(bot)}


def _score_fields(scores: MeanScores, bot: int) -> dict[str, Any]:
    count = scores.counts[bot]
    return {
        "mean_score": float(scores.means.values[bot]) if count else None,
        "mean_score_interval": scores.means.interval(bot) if count > 1 else None,
    }


def _fault_fields(totals: Totals, bot: int) -> dict[str, Any]:
    counts = zip(CAUSES, totals.faults[bot].tolist(), strict=True)
    faults = {cause: count for cause, count in counts if cause and count}
    return {"faults": sum(faults.values()), "faults_by_cause": dict(sorted(faults.items()))}


def _head_to_head(
    results: Results, names: list[str], order: list[int], *, by_score: bool
) -> dict[str, Any]:
    meetings = results.totals.meetings[np.ix_(order, order)]

    def per_meeting(sums: Floats) -> Any:
        means = (sums[np.ix_(order, order)] / np.maximum(meetings, 1)).astype(object)
        means[meetings == 0] = None
        return means.tolist()

    return {
        "bots": [names[bot] for bot in order],
        "matches": meetings.astype(int).tolist(),
        "share": per_meeting(results.totals.above),
        "mean_score": per_meeting(_scores_against(results, len(names))) if by_score else None,
    }


def _scores_against(results: Results, bots: int) -> Floats:
    """Sum each bot's scores at the tables of each other bot."""
    sums, tables = np.zeros((bots, bots)), results.wins.tables
    for own, other in itertools.permutations(range(tables.shape[1]), 2):
        np.add.at(
            sums, (tables[:, own], tables[:, other]), np.nan_to_num(results.charged_scores[:, own])
        )
    return sums
