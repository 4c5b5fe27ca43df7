"""The marks of a season's final, as a private CSV file with a row for each member."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from croupier_tournament.export.spreadsheet import as_csv
from croupier_tournament.league.file import MarkSection
from croupier_tournament.season.roster import Member, RosterTeam
from croupier_tournament.standings.document import Document, ruleset_title
from croupier_tournament.standings.ratings import Wins, effective_sample_sizes, wilson_interval
from croupier_tournament.standings.results import read_results
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.queries import Store

_SHARE_COLUMNS = ("win_share", "win_share_low", "win_share_high")


class _Share(NamedTuple):
    """A win share and its 95% confidence interval."""

    value: float
    low: float
    high: float


def marks_csv(
    teams: Sequence[RosterTeam],
    marks: Sequence[MarkSection],
    store: Store,
    versions: Mapping[str, int],
    notes: Mapping[str, str],
) -> bytes:
    """Return the marks of the final whose matches are in `store`. docs/rosters.md has the columns.

    `versions` has the version that each team played, and `notes` a sentence for any team. The store
    is needed because an interval depends on which matches shared a deal.
    """
    final = standings(store)
    ranks, shares = _rank_columns(final), _shares_by_rival(store, marks)
    absences = {each["bot"]: each["reason"] for each in final["absent"]}
    rows = []
    for team in teams:
        own = {rival: by_bot[team.name] for rival, by_bot in shares.items() if team.name in by_bot}
        unmet = ", ".join(rival for rival in shares if rival not in own)
        note = notes.get(team.name) or absences.get(team.name) or (unmet and f"never met {unmet}")
        row = {"team": team.name, "version": versions.get(team.name), "note": note}
        row |= {column: by_bot.get(team.name) for column, by_bot in ranks.items()}
        row |= _mark_cells(marks, own)
        rows += [member._asdict() | row for member in team.members or [Member("", "")]]
    columns = [
        *("id", "name", "team", "version", *ranks),
        *(f"{column} vs {rival}" for rival in shares for column in _SHARE_COLUMNS),
        *dict.fromkeys(f"points for {_threshold(mark)}" for mark in marks),
        *("total", "too_close", "note"),
    ]
    return as_csv(columns, rows)


def _rival(mark: MarkSection) -> str:
    return f"{mark.against} in {mark.game}" if mark.game else mark.against


def _threshold(mark: MarkSection) -> str:
    return f"{mark.win_share * 100:g}% vs {_rival(mark)}"


def _mark_cells(marks: Sequence[MarkSection], shares: Mapping[str, _Share]) -> dict[str, Any]:
    """Return one team's shares, points and flags, given its share against each rival it met."""
    points: dict[str, float] = defaultdict(float)
    too_close: dict[str, None] = {}
    for mark in marks:
        share = shares.get(_rival(mark))
        is_reached = share is not None and round(share.value - mark.win_share, 9) >= 0
        points[f"points for {_threshold(mark)}"] += mark.points if is_reached else 0
        if share and share.low <= mark.win_share <= share.high:
            too_close[_threshold(mark)] = None
    cells = {
        f"{column} vs {rival}": value
        for rival, share in shares.items()
        for column, value in zip(_SHARE_COLUMNS, share, strict=True)
    }
    return {**cells, **points, "total": sum(points.values()), "too_close": ", ".join(too_close)}


def _rank_columns(final: Document) -> dict[str, dict[str, Any]]:
    """Return the columns of ranks, and of ratings or mean scores, each with its values by bot."""

    def by_bot(table: Document, key: str) -> dict[str, Any]:
        return {row["bot"]: row[key] for row in table["standings"] if row["bot"] in played}

    games = final["games"]
    played = {row["bot"] for game in games for row in game["standings"] if row["matches"]}
    keys = ["mean_score" if game["rank_by"] == "score" else "rating" for game in games]
    if len(games) == 1:
        return {key: by_bot(games[0], key) for key in ("rank", *keys)}
    ratings = {
        f"{key} in {ruleset_title(game)}": by_bot(game, key)
        for game, key in zip(games, keys, strict=True)
    }
    return {"rank": by_bot(final["overall"], "rank") if final["overall"] else {}} | ratings


def _shares_by_rival(store: Store, marks: Sequence[MarkSection]) -> dict[str, dict[str, _Share]]:
    """Return, for each rival that a mark names, the share of each bot that met it.

    A share is the mean over the rulesets that the rival played, with 0 for any that the bot missed.
    """
    rivals = {_rival(mark): mark for mark in marks}
    by_ruleset: dict[str, list[dict[str, _Share]]] = {rival: [] for rival in rivals}
    for id, (ruleset, _) in store.listed_rulesets().items():
        field = store.field(ruleset)
        names = [bot.name for bot in field.values()]
        wins = read_results(store, id, ruleset, list(field)).wins
        for rival, mark in rivals.items():
            applies = mark.game in (None, ruleset.game) and mark.against in names
            if applies and (shares := _shares_against(mark.against, names, wins)):
                by_ruleset[rival].append(shares)
    return {
        rival: {
            bot: _mean([shares.get(bot, _Share(0, 0, 0)) for shares in found])
            for bot in set().union(*found)
        }
        for rival, found in by_ruleset.items()
    }


def _shares_against(rival: str, names: list[str], wins: Wins) -> dict[str, _Share]:
    """Return each other bot's win share at the rival's tables.

    As in the standings, the interval is Wilson's, and the matches of a deal count as one sample.
    """
    has_rival = (wins.tables == names.index(rival)).any(axis=1)
    met = Wins._make(column[has_rival] for column in wins)
    matches = np.bincount(met.tables.ravel(), minlength=len(names))
    won = np.bincount(met.tables.ravel(), met.shares.ravel(), len(names))
    shares = won / np.maximum(matches, 1)
    sizes = effective_sample_sizes(met, shares)
    return {
        name: _Share(share, *wilson_interval(share * size, size))
        for name, share, size in zip(names, shares.tolist(), sizes.tolist(), strict=True)
        if size and name != rival
    }


def _mean(shares: Sequence[_Share]) -> _Share:
    """Average independent shares, adding their margins in quadrature (the MOVER interval)."""
    total = sum(share.value for share in shares)
    below = math.hypot(*(share.value - share.low for share in shares))
    above = math.hypot(*(share.high - share.value for share in shares))
    return _Share(*(round(end / len(shares), 9) for end in (total, total - below, total + above)))
