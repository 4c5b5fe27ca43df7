"""A season's history: each team's ratings over time, and the public standings of each day."""

import json
from collections import Counter
from datetime import date
from typing import Any

from croupier_tournament.standings.document import Document
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.history_queries import HistoryQueries, RatingPoint
from croupier_tournament.store.season_store import SeasonStore

_WITHHELD = "details withheld"

# The public keys of the standings. Any other is withheld, so a new one is private at first.
_LEAGUE_KEYS = {
    *("name", "matches", "decisions", "played", "seconds", "unplayed", "secret_hash", "closed"),
    *("against", "games", "overall", "thinking", "changes", "absent", "incidents"),
}
_GAME_KEYS = {
    *("game", "rules", "options", "seats", "rank_by", "matches", "decisions", "has_decisions"),
    *("void", "stopped", "wins_by_seat", "standings", "head_to_head", "suspensions", "series"),
    *("sides", "scores_by_seat", "fault_score", "unisolated_partners", "format", "byes"),
}
_RANK_KEYS = {"rank", "bot", "rank_range", "clear_of_next"}
_BOT_KEYS = _RANK_KEYS | {
    *("matches", "win_share", "win_share_interval", "rating", "rating_interval"),
    *("label", "mean_score", "mean_score_interval", "faults", "faults_by_cause", "seed"),
}
_OVERALL_KEYS = _RANK_KEYS | {"points", "points_interval", "by_game"}
_HEAD_TO_HEAD_KEYS = {"bots", "matches", "share", "mean_score"}
_SUSPENSION_KEYS = {"bot", "rivals", "reason", "faults"}
_THINKING_KEYS = {"decisions", "seconds", "longest", "lost_seconds"}
_CHANGE_KEYS = {"what", "was", "now", "after_match"}


def public_standings(document: Document) -> dict[str, Any]:
    """Return a copy of the standings that anyone may see, with lists in place of tuples.

    The reason for an absence and the detail of an incident can quote a bot's output, source or
    paths, so each is replaced by a fixed text.
    """
    overall, incidents = document["overall"], Counter[tuple[str, str]]()
    for each in document["incidents"]:
        incidents[each["bot"], each["cause"]] += each["times"]
    public = _kept(document, _LEAGUE_KEYS) | {
        "games": [_public_game(game) for game in document["games"]],
        "overall": overall and _with_rows(_kept(overall, {"method", "standings"}), _OVERALL_KEYS),
        "thinking": {
            bot: each and _kept(each, _THINKING_KEYS) for bot, each in document["thinking"].items()
        },
        "changes": [_kept(each, _CHANGE_KEYS) for each in document["changes"]],
        "absent": [
            {"bot": each["bot"], "reason": f"could not play ({_WITHHELD})"}
            for each in document["absent"]
        ],
        "incidents": [
            {"bot": bot, "cause": cause, "detail": _WITHHELD, "times": times}
            for (bot, cause), times in incidents.items()
        ],
    }
    return dict(json.loads(json.dumps(public)))


def record_history(store: SeasonStore, document: Document, at: float) -> None:
    """Store what has changed in the ratings and the public standings, as of the time `at`.

    `store` is open for writing, and is not in a transaction. `document` may be a moment older than
    the store, but must have been computed since the last call.
    """
    history = HistoryQueries(store)
    with history.snapshot():
        ratings = _ratings_in(store, document, at)
        if not all(history.last_rating(team, p.ruleset, p.version) for team, p in ratings):
            # The document names no versions, so what seems to be a version's first rating may be
            # its predecessor's last. Standings from this snapshot leave no doubt.
            document = standings(store)
            ratings = _ratings_in(store, document, at)
    day, public = date.fromtimestamp(at).isoformat(), public_standings(document)
    public |= {"played": 0, "seconds": 0.0}  # These describe one run, and not the day.
    with store.transaction():
        for team, point in ratings:
            last = history.last_rating(team, point.ruleset, point.version)
            if last is None or last._replace(at=at) != point:
                history.set_rating(team, point)
        if history.standings_on(day) != public:
            history.set_standings(day, public)


def days(store: SeasonStore) -> list[str]:
    """List in order the days on which the standings changed, such as `2027-02-01`.

    Days are those of the time zone of the machine that recorded them.
    """
    return HistoryQueries(store).days()


def standings_on(store: SeasonStore, day: str) -> dict[str, Any] | None:
    """Return the last public standings on or before a day, or None if there were none yet."""
    return HistoryQueries(store).standings_on(day)


def ratings_of(store: SeasonStore, team_id: int) -> list[RatingPoint]:
    """Return a team's ratings in the listed rulesets, oldest first.

    Each version has its last rating of each hour in which that changed. Where bots are ranked by
    score, the mean score takes the place of the rating.
    """
    listed = {(id, each.info.rank_by == "score") for id, each in store.listed_rulesets().items()}
    points = HistoryQueries(store).ratings(team_id)
    return [point for point in points if (point.ruleset, point.is_score) in listed]


def _ratings_in(store: SeasonStore, document: Document, at: float) -> list[tuple[int, RatingPoint]]:
    """Pair each team's id with its ratings in a document, under the version now entered."""
    teams, versions = store.teams(), _entered_versions(store)
    return [
        (
            teams[row["bot"]].id,
            RatingPoint(at, id, versions[row["bot"]], *figures, ruleset.rank_by == "score"),
        )
        for id, (ruleset, _) in store.listed_rulesets().items()
        for game in document["games"]
        if all(game[key] == value for key, value in ruleset.as_json().items())
        for row in game["standings"]
        if (figures := _rating_figures(row, ruleset.rank_by)) and row["bot"] in versions
    ]


def _rating_figures(row: Document, rank_by: str) -> tuple[float, float, float] | None:
    """Return what a bot is ranked by and the ends of its interval, if it has both."""
    key = "mean_score" if rank_by == "score" else "rating"
    interval = row[f"{key}_interval"]
    return (row[key], interval[0], interval[1]) if interval else None


def _entered_versions(store: SeasonStore) -> dict[str, int]:
    """Return the number of each team's version that is in the standings, by the team's name."""
    teams, latest, versions = store.teams(), store.latest_versions(), {}
    for bot in store.bots().values():
        if not bot.entered or (team := teams.get(bot.name)) is None:
            continue
        if team.is_remote:
            versions[bot.name] = 0
        elif team.id in latest:
            is_latest = latest[team.id].fingerprint == bot.fingerprint
            for upload in [latest[team.id]] if is_latest else store.uploads(team.id):
                if upload.version and upload.fingerprint == bot.fingerprint:
                    versions[bot.name] = upload.version
    return versions


def _public_game(game: Document) -> dict[str, Any]:
    return _with_rows(_kept(game, _GAME_KEYS), _BOT_KEYS) | {
        "head_to_head": _kept(game["head_to_head"], _HEAD_TO_HEAD_KEYS),
        "suspensions": [_kept(each, _SUSPENSION_KEYS) for each in game["suspensions"]],
    }


def _with_rows(table: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return table | {"standings": [_kept(row, keys) for row in table["standings"]]}


def _kept(entry: Document, keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key in keys}
