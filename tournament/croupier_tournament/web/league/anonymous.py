"""Anonymises a league as it is read, so that the code which makes pages never sees a name.

The schedule follows from the names alone, so whatever shows it by alias would undo the aliases.
That is withheld too: who sat with whom, and how often each bot or pair of bots played.
"""

import hashlib
import json
import secrets
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from croupier.match.arena import Incident
from croupier.replays.replay import Replay
from croupier_tournament.standings.document import Document
from croupier_tournament.store.queries import Store, StoredBot
from croupier_tournament.web.league.highlights import RECENT_MATCHES

REPLAYS_PER_RULESET = 10
"""This is small because, with the secret, a replay's dice reveal its match and so its bots."""

_WITHHELD = "details withheld"

# The keys of the standings that are kept. Any other is withheld, so a new one is private at first.
_LEAGUE_KEYS = {
    *("name", "matches", "decisions", "played", "seconds", "unplayed", "secret_hash", "closed"),
    *("against", "overall", "changes", "absent"),
}
_GAME_KEYS = {
    *("game", "rules", "options", "seats", "rank_by", "sides", "format"),
    *("scores_by_seat", "fault_score", "unisolated_partners"),
    *("matches", "decisions", "has_decisions", "void", "stopped", "wins_by_seat"),
}
_BOT_KEYS = {
    *("rank", "bot", "rating", "rating_interval", "rank_range", "clear_of_next", "label"),
    *("mean_score", "mean_score_interval"),
}
# A bot's number of matches can be worked out from these.
_COUNTING_KEYS = {"win_share", "win_share_interval", "faults", "faults_by_cause"}


class AnonymousStore(Store):
    """A store that replaces each bot's name with an alias, and withholds its error messages.

    The messages are withheld because a traceback can name the files of the bot's author.
    """

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Each bot's alias, by name. They are shuffled, so their order reveals nothing."""
        names = sorted({bot.name for bot in super().bots().values()})
        shuffled = secrets.SystemRandom().sample(names, len(names))
        return {name: f"Bot {at:0{len(str(len(names)))}}" for at, name in enumerate(shuffled, 1)}

    def settings(self) -> dict[str, Any]:
        # The list of changes is dropped, because it can name bots and their plugins.
        return super().settings() | {"changes": []}

    def bots(self) -> dict[int, StoredBot]:
        return {id: self._anonymised(bot) for id, bot in super().bots().items()}

    def incidents(self) -> list[Incident]:
        # They are stored in the order of the schedule, so sort them by alias.
        bots = self.bots()
        withheld = [incident._replace(detail=_WITHHELD) for incident in super().incidents()]
        return sorted(withheld, key=lambda each: (bots[each.bot].name, each.cause))

    def _anonymised(self, bot: StoredBot) -> StoredBot:
        absence = bot.readiness.absence and f"could not play ({_WITHHELD})"
        readiness = bot.readiness._replace(absence=absence)
        return bot._replace(name=self.aliases[bot.name], fingerprint="", readiness=readiness)


def without_schedule(league: Document) -> Document:
    """Return the standings document, with None in place of each value that shows the schedule."""
    is_even = has_even_matches(league)
    bot_keys = _BOT_KEYS | _COUNTING_KEYS if is_even else _BOT_KEYS
    games = [
        _keeping(_GAME_KEYS, game)
        | {"standings": [_keeping(bot_keys, row) for row in game["standings"]]}
        for game in league["games"]
    ]
    thinking = league["thinking"] if is_even else dict.fromkeys(league["thinking"])
    kept = {"games": games, "thinking": thinking, "incidents": league["incidents"]}
    return _keeping(_LEAGUE_KEYS, league) | kept


def has_even_matches(league: Document) -> bool:
    """Tell whether the bots of each ruleset, apart from any staff, have played equally often."""
    staff = league["against"]
    return all(
        len({row["matches"] for row in game["standings"] if row["bot"] not in staff}) < 2
        for game in league["games"]
    )


def blind_sample(store: Store, ruleset: int) -> list[int]:
    """Choose a few of a ruleset's matches by the hash of their replays, regardless of their bots.

    A match with a fault is never chosen, because the standings may show whose fault it was.
    """
    entered = {id for id, bot in store.bots().items() if bot.entered}
    rows = [
        row
        for row in store.sample(ruleset, RECENT_MATCHES)
        if not row.faults and entered.issuperset(json.loads(row.bots))
    ]
    rows.sort(key=lambda row: hashlib.sha256(row.replay).digest())
    return [row.id for row in rows[:REPLAYS_PER_RULESET]]


def without_bots(replay: Replay) -> Replay:
    """Return a replay that names only the seats."""
    return replace(replay, bots=[f"Seat {seat}" for seat in range(replay.seats)])


def _keeping(keys: Collection[str], values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value if key in keys else None for key, value in values.items()}
