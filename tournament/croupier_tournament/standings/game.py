"""The standings of one ruleset."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.standings.ranking import ranking
from croupier_tournament.standings.ratings import (
    Estimates,
    Flags,
    effective_sample_sizes,
    fit_ratings,
    wilson_interval,
)
from croupier_tournament.standings.results import Results, Totals
from croupier_tournament.store.rows import CAUSES


@dataclass(frozen=True)
class GameStandings:
    """One entry of the document's `games`, and the ratings that the overall standings need."""

    document: dict[str, Any]
    rated: list[str]
    """The names of the bots that have a rating."""
    ratings: Estimates
    """The ratings of the bots in `rated`, in that order."""

    @classmethod
    def of(cls, ruleset: RulesetInfo, names: list[str], results: Results) -> Self:
        """Rate and rank the bots. `results` numbers each bot by its index in `names`."""
        totals, matches = results.totals, len(results.wins.deals)
        is_solo = ruleset.seats == 1
        rated = (totals.rated > 0) & (not is_solo)
        labels = [None if is_solo else _label(totals, bot) for bot in range(len(names))]
        ratings = fit_ratings(results.wins, _bots_to_centre_on(labels, rated))
        ranks = _rank_by_score(totals) if is_solo else ranking(ratings, rated)
        effective_size = effective_sample_sizes(
            results.wins, totals.wins / np.maximum(totals.matches, 1)
        )
        rows = [
            {"rank": rank_fields["rank"], "bot": names[bot]}
            | _win_fields(totals, bot, float(effective_size[bot]))
            | _rating_fields(ratings if rated[bot] else None, bot)
            | rank_fields
            | {"label": labels[bot]}
            | _score_and_fault_fields(totals, bot)
            for bot, rank_fields in ranks.items()
        ]
        document = {
            **ruleset.as_json(),
            "matches": matches,
            "decisions": totals.decisions,
            "has_decisions": totals.decisions > 0 if matches else len(ruleset.actions) > 1,
            "void": totals.void,
            "stopped": totals.stopped,
            "wins_by_seat": (totals.wins_by_seat / (totals.wins_by_seat.sum() or 1)).tolist(),
            "standings": rows,
            "head_to_head": _head_to_head(totals, names, list(ranks)),
        }
        return cls(document, [names[bot] for bot in np.flatnonzero(rated)], ratings.among(rated))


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


def _rank_by_score(totals: Totals) -> dict[int, dict[str, Any]]:
    """Rank the bots of a game with one seat by their mean scores.

    A fault counts as the lowest score of any match. Otherwise a bot could crash to discard a bad
    score.
    """
    faults = totals.faults[:, 1:].sum(axis=1)
    lowest = totals.lowest_score if totals.scored.any() else 0
    means = (totals.score + faults * lowest) / np.maximum(totals.scored + faults, 1)
    ranks = ranking(Estimates(means, np.zeros((len(means),) * 2)), totals.scored > 0)
    return {
        bot: rank_fields | {"rank_range": None, "clear_of_next": None}
        for bot, rank_fields in ranks.items()
    }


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


def _score_and_fault_fields(totals: Totals, bot: int) -> dict[str, Any]:
    counts = zip(CAUSES, totals.faults[bot].tolist(), strict=True)
    faults = {cause: count for cause, count in counts if cause and count}
    return {
        "mean_score": float(totals.score[bot] / totals.scored[bot]) if totals.scored[bot] else None,
        "faults": sum(faults.values()),
        "faults_by_cause": dict(sorted(faults.items())),
    }


def _head_to_head(totals: Totals, names: list[str], order: list[int]) -> dict[str, Any]:
    meetings, above = (each[np.ix_(order, order)] for each in (totals.meetings, totals.above))
    shares = (above / np.maximum(meetings, 1)).astype(object)
    shares[meetings == 0] = None
    return {
        "bots": [names[bot] for bot in order],
        "matches": meetings.astype(int).tolist(),
        "share": shares.tolist(),
    }
