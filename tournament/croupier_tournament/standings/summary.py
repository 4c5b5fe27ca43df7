"""A league's standings, as the document that `--json` prints."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from operator import itemgetter
from pathlib import Path
from typing import Any

from croupier.errors import InputError
from croupier_tournament.standings.bracket import with_format
from croupier_tournament.standings.game import GameStandings
from croupier_tournament.standings.overall import overall
from croupier_tournament.standings.results import read_results
from croupier_tournament.store.backlog import Backlog
from croupier_tournament.store.queries import Store


def read_standings(db: str | Path) -> dict[str, Any]:
    """Return the standings in a league's database, which may still be in play.

    The result is the document that `croupier league standings --json` prints, whose keys are listed
    in docs/leagues.md. `games` has an entry for each ruleset, and its `standings` has a row for
    each bot, best first. Raise InputError if the file is missing or damaged, or holds no league.

    >>> import pathlib, tempfile
    >>> from croupier_tournament import run_league
    >>> text = '''
    ... seed = "a"
    ... [[game]]
    ... id = "pig"
    ... [[bot]]
    ... use = "hold-at:limit=2|20"
    ... '''
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file, db = pathlib.Path(folder, "friendly.toml"), pathlib.Path(folder, "friendly.db")
    ...     _ = file.write_text(text)
    ...     _ = run_league(file, db)
    ...     [pig] = read_standings(db)["games"]
    >>> [(row["rank"], row["bot"], row["matches"]) for row in pig["standings"]]
    [(1, 'hold-at:limit=20', 100), (2, 'hold-at:limit=2', 100)]
    """
    with Store.reading(Path(db)) as store:
        document: dict[str, Any] = json.loads(json.dumps(standings(store)))  # Lists, not tuples.
    return document


def standings(store: Store, games: Mapping[int, GameStandings] | None = None) -> dict[str, Any]:
    """Return the standings document of an open league.

    A match counts if it is not void and all of its bots are still entered. `games` is the result
    of `game_standings`, if the caller has that already.
    """
    settings = store.settings()
    if settings.get("kind") != "league":
        raise InputError(f"{store.path} holds no league; see `croupier replay list {store.path}`")
    by_name = sorted(store.bots().items(), key=lambda each: each[1].name)
    entered = {id: bot for id, bot in by_name if bot.entered}
    games, states = games or game_standings(store), store.format_states()
    names = {id: bot.name for id, bot in entered.items()}
    thinking, staff = store.thinking(), [bot.name for bot in entered.values() if bot.staff]
    return {
        "name": settings["name"],
        "matches": sum(game.document["matches"] for game in games.values()),
        "decisions": sum(game.document["decisions"] for game in games.values()),
        "played": 0,
        "seconds": 0.0,
        "unplayed": Backlog(store, entered).owed,
        "secret_hash": store.secret().hash,
        "closed": settings.get("closed", False),
        "against": staff,
        "games": [with_format(game.document, states.get(id), names) for id, game in games.items()],
        "overall": None if states else overall(list(games.values()), staff),
        "thinking": {
            bot.name: asdict(thinking[id]) if id in thinking else None
            for id, bot in entered.items()
        },
        "changes": settings.get("changes", []),
        "absent": [
            {"bot": bot.name, "reason": bot.readiness.absence}
            for bot in entered.values()
            if bot.readiness.absence
        ],
        "incidents": [
            {"bot": entered[bot].name, "cause": cause, "detail": detail, "times": times}
            for (bot, cause, detail), times in sorted(Counter(store.incidents()).items())
            if bot in entered
        ],
    }


def game_standings(store: Store) -> dict[int, GameStandings]:
    """Rate the bots in each ruleset that counts, by the ruleset's id."""
    games = {}
    for id, (ruleset, _) in store.listed_rulesets().items():
        field = store.field(ruleset)
        results = read_results(store, id, ruleset, list(field))
        games[id] = GameStandings.of(ruleset, [bot.name for bot in field.values()], results)
        flagged = field.values() if ruleset.scoring.partnerships else ()
        games[id].document.update(
            suspensions=_suspensions(store, id),
            unisolated_partners=[bot.name for bot in flagged if bot.unisolated],
        )
    return games


def _suspensions(store: Store, ruleset: int) -> list[dict[str, Any]]:
    bots = store.bots()
    entries = [
        {
            "bot": bots[each.bot].name,
            "rivals": sorted(bots[id].name for id in each.rivals),
            "reason": each.reason.value,
            "faults": list(each.faults),
        }
        for each in store.suspensions()
        if each.ruleset == ruleset
    ]
    return sorted(entries, key=itemgetter("bot", "rivals"))
