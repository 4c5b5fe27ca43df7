"""The part of a ruleset's standings that its format decides: seeds, ranks, series and byes."""

from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from croupier.rules.views import tidy_number
from croupier_tournament.standings.upsets import upset_chance
from croupier_tournament.store.format_state import FormatState, StoredSeries


def with_format(
    game: dict[str, Any], state: FormatState | None, names: Mapping[int, str]
) -> dict[str, Any]:
    """Return an entry of `games` with its format's keys. `state` is None for a planned format."""
    if state is None:
        rows = [row | {"seed": None} for row in game["standings"]]
        return game | {"standings": rows, "format": None, "series": [], "byes": []}
    seeded = [names[id] for id in state.bots]
    by_bot = {row["bot"]: row for row in game["standings"]}
    # A format's ranks are the outcome of its rules, and not estimates, so they have no ranges.
    rows = [
        by_bot[bot] | {"rank": rank, "seed": seed, "rank_range": None, "clear_of_next": None}
        for seed, (bot, rank) in enumerate(zip(seeded, state.ranks, strict=True), 1)
        if bot in by_bot
    ]
    rows.sort(key=itemgetter("rank"))
    slots: Counter[int] = Counter()
    series, byes = [], []
    for each in state.series:
        place = {"round": each.stage, "slot": slots[each.stage], "name": each.name}
        slots[each.stage] += 1
        if len(each.bots) == 1:
            byes.append(place | {"bot": seeded[each.bots[0]]})
        else:
            series.append(place | _result(each, seeded) | _odds(each, state, seeded, game))
    return game | {
        "standings": rows,
        "head_to_head": _reordered(game["head_to_head"], [row["bot"] for row in rows]),
        "format": {"name": state.format, "description": state.description, "over": state.is_over},
        "series": series,
        "byes": byes,
    }


def stages(game: Mapping[str, Any]) -> list[list[dict[str, Any]]]:
    """Return a ruleset's series and byes together, stage by stage, in the order of their slots."""
    entries = sorted([*game["series"], *game["byes"]], key=itemgetter("round", "slot"))
    return [list(stage) for _, stage in groupby(entries, itemgetter("round"))]


def _result(series: StoredSeries, seeded: list[str]) -> dict[str, Any]:
    winners = [seeded[bot] for bot in series.winners]
    return {
        "bots": [seeded[bot] for bot in series.bots],
        "best_of": series.best_of,
        "matches": series.matches,
        "wins": list(map(tidy_number, series.wins)),
        "scores": list(map(tidy_number, series.scores)),
        "winner": winners[0] if 0 < len(winners) < len(series.bots) else None,
        "winners": winners,
        "note": series.note,
    }


def _odds(
    series: StoredSeries, state: FormatState, seeded: list[str], game: Mapping[str, Any]
) -> dict[str, Any]:
    """Name the bot that the qualifier rated highest, and the chance that another wins."""
    ratings = {bot: rating for bot in series.bots if (rating := state.ratings[bot]) is not None}
    if len(ratings) < len(series.bots):
        return {"favourite": None, "upset_chance": None}
    return {
        "favourite": seeded[max(sorted(ratings), key=ratings.__getitem__)],
        "upset_chance": upset_chance(list(ratings.values()), series.best_of, game["rank_by"]),
    }


def _reordered(head_to_head: Mapping[str, Any], bots: list[str]) -> dict[str, Any]:
    was_at = {bot: at for at, bot in enumerate(head_to_head["bots"])}
    order = [was_at[bot] for bot in bots]
    return {"bots": bots} | {
        key: square and [[square[row][column] for column in order] for row in order]
        for key, square in head_to_head.items()
        if key != "bots"
    }
