"""The presentation of a bracket, which plays each series match by match for an audience."""

from collections.abc import Iterator, Sequence
from typing import Any

from croupier.plugins.formats import MatchResult
from croupier.plugins.host import Host
from croupier.replays.narration import distinct_names
from croupier.replays.replay import Replay
from croupier_tournament.league.format_results import round_results
from croupier_tournament.standings.document import Document, upset_note
from croupier_tournament.store.queries import Store
from croupier_tournament.web.rendering import packed
from croupier_tournament.web.viewer.ending import describe_result
from croupier_tournament.web.viewer.frames import replay_frames

MAX_MATCHES = 20_000
"""Beyond this many matches, counting back from the final, a series is shown as its result alone."""


def programme(store: Store, id: int, game: Document) -> dict[str, Any] | None:
    """Return what present.js needs of a ruleset, or None if no series has been decided.

    It runs up to the first series that is undecided, as a later one could give its result away.
    """
    decided = []
    for series in game["series"]:
        if not series["winners"]:
            break
        decided.append(series)
    if not decided:
        return None
    shown = set(_latest_matches(decided))
    ruleset = store.rulesets()[id].info
    rounds = [r for r in store.rounds() if r.ruleset == id and not shown.isdisjoint(r.numbers)]
    results = {each.match: each for r in rounds for each in round_results(store, ruleset, r)}
    key = "scores" if game["rank_by"] == "score" else "wins"
    rows, is_whole = game["standings"], game["format"]["over"] and decided == game["series"]
    return {
        "by_score": key == "scores",
        "seeds": [[row["bot"], row["seed"]] for row in rows],
        "byes": game["byes"],
        "series": [
            {name: each[name] for name in ("round", "slot", "name", "bots", "best_of", "winners")}
            | {"note": each["note"], "odds": upset_note(each), "totals": each[key]}
            | {"matches": _gains(each, [results[n] for n in each["matches"] if n in shown], key)}
            for each in decided
        ],
        "champions": [row["bot"] for row in rows if row["rank"] == 1] if is_whole else [],
    }


def presented_matches(programme: Document) -> list[int]:
    """List the matches that a programme plays, those of the last series first."""
    return [match["number"] for each in programme["series"][::-1] for match in each["matches"]]


def match_script(host: Host, replay: Replay) -> tuple[str, bytes]:
    """Return the name and the content of the script that hands one match to present.js."""
    document = describe_result(replay) | {
        "names": distinct_names(replay.bots),
        "frames": replay_frames(host, replay).everything,
    }
    return (
        f"presented-{replay.match}.js",
        f'receiveMatch({replay.match}, "{packed(document)}");\n'.encode(),
    )


def _latest_matches(series: Sequence[Document]) -> Iterator[int]:
    room = MAX_MATCHES
    for each in reversed(series):
        if (room := room - len(each["matches"])) < 0:
            return
        yield from each["matches"]


def _gains(series: Document, results: Sequence[MatchResult], key: str) -> list[dict[str, Any]]:
    """List each match with what it adds to the running total of each bot in the series."""
    by_bot = [dict(zip(each.bots, getattr(each, key), strict=True)) for each in results]
    return [
        {"number": result.match, "gains": [gains.get(bot, 0) for bot in series["bots"]]}
        for result, gains in zip(results, by_bot, strict=True)
    ]
