"""The overall standings of a league that has several rulesets."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from croupier_tournament.standings.game import GameStandings
from croupier_tournament.standings.ranking import ranking
from croupier_tournament.standings.ratings import ELO, Z95, Estimates

_METHOD = (
    "In each ruleset, a bot's points are {}, or 0 if it did not play. Its overall points are the"
    " mean of those. A ruleset with one seat or with no decisions is left out."
)
_BY_RATINGS = "its mean chance of beating each other bot, going by the ratings"
_BY_WINS = "its win share against the staff, which no other entrant can change"
_SCORES_AS_RATINGS = (
    " In a ruleset that is played for score, that is its chance of the higher score, going by the"
    " mean scores."
)
_SCORES_AS_SHARES = (
    " In a ruleset that is played for score, its mean score takes the place of its win share, with"
    " the lowest score as 0% and the highest as 100%."
)


def overall(games: Sequence[GameStandings], staff: Collection[str]) -> dict[str, Any] | None:
    """Rank the bots by their mean points across the rulesets.

    Return None if there is only one ruleset, or if none of them can tell bots apart.
    """
    counted_games = [
        game
        for game in games
        if game.document["has_decisions"] and game.document["seats"] > 1 and len(game.rated) > 1
    ]
    if len(games) < 2 or not counted_games:
        return None
    names = sorted({row["bot"] for game in games for row in game.document["standings"]})
    names = [name for name in names if name not in staff]
    index = {name: at for at, name in enumerate(names)}
    values, covariance = np.zeros(len(names)), np.zeros((len(names), len(names)))
    by_game: list[list[float | None]] = [[None] * len(games) for _ in names]
    for column, game in enumerate(games):
        if any(game is each for each in counted_games):
            scorers, points = (
                _points_in_gauntlet(game, staff)
                if staff
                else (game.rated, _points_from_ratings(game.ratings))
            )
            bots = [index[name] for name in scorers]
            values[bots] += points.values / len(counted_games)
            # Rulesets never share a deal, so their errors are independent.
            covariance[np.ix_(bots, bots)] += points.covariance / len(counted_games) ** 2
            for bot, value in zip(bots, points.values.tolist(), strict=True):
                by_game[bot][column] = value
    total = Estimates(values, covariance)
    rows = [
        {"rank": rank_fields["rank"], "bot": names[bot], "points": float(values[bot])}
        | {"points_interval": np.clip(total.interval(bot), 0, 1).tolist(), "by_game": by_game[bot]}
        | rank_fields
        for bot, rank_fields in ranking(total, np.ones(len(names), bool)).items()
    ]
    method = _METHOD.format(_BY_WINS if staff else _BY_RATINGS)
    if any(game.document["rank_by"] == "score" for game in counted_games):
        method += _SCORES_AS_SHARES if staff else _SCORES_AS_RATINGS
    return {"method": method, "standings": rows}


def _points_in_gauntlet(game: GameStandings, staff: Collection[str]) -> tuple[list[str], Estimates]:
    """Return a gauntlet's challengers, with their win shares or scaled scores as their points.

    Each standard error is derived from the width of the interval. Challengers never share a table,
    so their errors are treated as independent.
    """
    by_score = game.document["rank_by"] == "score"
    key, (low, high) = ("mean_score", game.bounds) if by_score else ("win_share", (0, 1))
    rows = [row for row in game.document["standings"] if row["matches"] and row["bot"] not in staff]
    widths = np.array([np.ptp(row[f"{key}_interval"] or (low, high)) for row in rows])
    points, scale = np.array([row[key] - low for row in rows]), (high - low) or 1
    errors = widths / 2 / Z95 / scale
    return [row["bot"] for row in rows], Estimates(points / scale, np.diag(errors**2))


def _points_from_ratings(ratings: Estimates) -> Estimates:
    """Return each bot's mean chance of beating each other bot, by the Bradley-Terry model.

    The ratings' covariance is propagated to the points by the delta method.
    """
    rivals = len(ratings.values) - 1
    chances = 1 / (1 + np.exp((ratings.values - ratings.values[:, None]) / ELO))
    np.fill_diagonal(chances, 0)
    slopes = chances * (1 - chances) / (ELO * rivals)
    jacobian = np.diag(slopes.sum(axis=1)) - slopes
    return Estimates(chances.sum(axis=1) / rivals, jacobian @ ratings.covariance @ jacobian.T)
