"""The standings of one ruleset."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from croupier.rules.ruleset import RulesetInfo
from croupier_tournament.standings.ranking import ranking
from croupier_tournament.standings.ratings import (
    Estimates,
    Flags,
    fit,
    share_interval,
    worth_of_matches,
)
from croupier_tournament.standings.results import Results, Totals
from croupier_tournament.store.rows import CAUSES


@dataclass(frozen=True)
class GameStandings:
    """One entry of `games`, and what the overall table needs of it."""

    document: dict[str, Any]
    rated: list[str]
    ratings: Estimates
    """Of the bots in `rated`."""

    @classmethod
    def of(cls, ruleset: RulesetInfo, names: list[str], results: Results) -> Self:
        """Rank the bots, which `results` numbers as `names` does."""
        totals, matches = results.totals, len(results.wins.deals)
        is_solo = ruleset.seats == 1
        rated = (totals.rated > 0) & (not is_solo)
        labels = [None if is_solo else _label(totals, bot) for bot in range(len(names))]
        ratings = fit(results.wins, _centre(labels, rated))
        ranks = _by_score(totals) if is_solo else ranking(ratings, rated)
        worth = worth_of_matches(results.wins, totals.wins / np.maximum(totals.matches, 1))
        rows = [
            {"rank": keys["rank"], "bot": names[bot]}
            | _wins(totals, bot, float(worth[bot]))
            | _rating(ratings if rated[bot] else None, bot)
            | keys
            | {"label": labels[bot]}
            | _record(totals, bot)
            for bot, keys in ranks.items()
        ]
        document = {
            **ruleset.as_json(),
            "matches": matches,
            "decisions": totals.decisions,
            "has_decisions": totals.decisions > 0 if matches else len(ruleset.actions) > 1,
            "void": totals.void,
            "wins_by_seat": (totals.wins_by_seat / (totals.wins_by_seat.sum() or 1)).tolist(),
            "standings": rows,
            "head_to_head": _head_to_head(totals, names, list(ranks)),
        }
        return cls(document, [names[bot] for bot in np.flatnonzero(rated)], ratings.among(rated))


def _label(totals: Totals, bot: int) -> str | None:
    """Say why a bot's rating says little, if it does."""
    if not totals.rated[bot]:
        return "no rated matches"
    if not totals.wins[bot]:
        return "never won"
    return "never lost" if totals.wins[bot] == totals.rated[bot] else None


def _centre(labels: list[str | None], rated: Flags) -> Flags:
    """Choose the bots whose ratings mean the most."""
    ordinary = np.array([label is None for label in labels], bool)
    # A bot that was the centre all by itself would be rated exactly 0, with no interval.
    return next((each for each in (ordinary, rated) if each.sum() > 1), np.ones_like(rated))


def _by_score(totals: Totals) -> dict[int, dict[str, Any]]:
    """Rank bots that played alone, and so beat nobody, by their mean scores.

    A fault counts as the lowest score of all, or a bot could crash to be rid of a bad one.
    """
    faults = totals.faults[:, 1:].sum(axis=1)
    lowest = totals.lowest_score if totals.scored.any() else 0
    means = (totals.score + faults * lowest) / np.maximum(totals.scored + faults, 1)
    ranks = ranking(Estimates(means, np.zeros((len(means),) * 2)), totals.scored > 0)
    return {bot: keys | {"rank_range": None, "clear_of_next": None} for bot, keys in ranks.items()}


def _wins(totals: Totals, bot: int, worth: float) -> dict[str, Any]:
    if not (matches := int(totals.matches[bot])):
        return {"matches": 0, "win_share": None, "win_share_interval": None}
    share = float(totals.wins[bot]) / matches
    interval = share_interval(share * worth, worth)
    return {"matches": matches, "win_share": share, "win_share_interval": interval}


def _rating(ratings: Estimates | None, bot: int) -> dict[str, Any]:
    if ratings is None:
        return {"rating": None, "rating_interval": None}
    value = round(float(ratings.values[bot]), 6) + 0.0
    return {"rating": value, "rating_interval": ratings.interval(bot)}


def _record(totals: Totals, bot: int) -> dict[str, Any]:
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
