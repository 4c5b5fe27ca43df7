"""A league's standings, as the document that `--json` prints."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from croupier.errors import InputError
from croupier.ruleset import RulesetInfo
from croupier.waits import rank
from croupier_tournament.fixtures import count_unplayed
from croupier_tournament.ratings import Ratings, fit, share_interval
from croupier_tournament.store import Store, Tally


def standings(store: Store) -> dict[str, Any]:
    """Sum up the matches that count: those that are not void, between bots that are entered."""
    settings, rulesets = store.settings(), store.rulesets()
    if settings.get("kind") != "league":
        raise InputError(f"{store.path} holds no league; see `croupier replay list {store.path}`")
    entered = {id: bot for id, bot in store.bots().items() if bot.entered}
    games = []
    for id, (ruleset, _) in rulesets.items():
        names = {i: bot.name for i, bot in entered.items() if bot.attendance.plays(ruleset.game)}
        tallies = [t for t in store.tallies(id, ruleset.seats) if names.keys() >= set(t.bots)]
        games.append(_game(ruleset, names, tallies))
    return {
        "name": settings["name"],
        "matches": sum(game["matches"] for game in games),
        "decisions": sum(game["decisions"] for game in games),
        "played": 0,
        "seconds": 0.0,
        "unplayed": count_unplayed(store, entered),
        "secret_hash": store.secret().hash,
        "closed": settings.get("closed", False),
        "games": games,
        "absent": [
            {"bot": bot.name, "reason": bot.attendance.absence}
            for bot in entered.values()
            if bot.attendance.absence
        ],
        "incidents": [
            {"bot": entered[bot].name, "cause": cause, "detail": detail, "times": times}
            for (bot, cause, detail), times in Counter(store.incidents()).items()
            if bot in entered
        ],
    }


@dataclass
class _Record:
    """One bot's totals."""

    matches: int = 0
    rated: int = 0
    wins: float = 0.0
    scored: int = 0
    score: float = 0.0
    faults: Counter[str] = field(default_factory=Counter)

    def add(self, tally: Tally, seat: int, shares: list[float]) -> None:
        self.matches += tally.matches
        self.rated += tally.matches if any(shares) else 0
        self.wins += tally.matches * shares[seat]
        if tally.faults and (cause := tally.faults[seat]):
            self.faults[cause] += tally.matches
        elif (score := tally.score_sums[seat]) is not None:
            self.scored += tally.matches
            self.score += score

    @property
    def label(self) -> str | None:
        """Why the bot's rating says little, if it does."""
        if not self.rated:
            return "no rated matches"
        if not self.wins:
            return "never won"
        return "never lost" if self.wins == self.rated else None

    def row(self) -> dict[str, Any]:
        return {
            "matches": self.matches,
            "win_share": self.wins / self.matches if self.matches else None,
            "win_share_interval": share_interval(self.wins, self.matches) if self.matches else None,
            "mean_score": self.score / self.scored if self.scored else None,
            "faults": self.faults.total(),
            "faults_by_cause": dict(sorted(self.faults.items())),
            "label": self.label,
        }


def _game(ruleset: RulesetInfo, names: Mapping[int, str], tallies: list[Tally]) -> dict[str, Any]:
    index = {id: at for at, id in enumerate(sorted(names, key=names.__getitem__))}
    records = [_Record() for _ in index]
    counted = [tally for tally in tallies if tally.places]
    shares = [_shares(tally.places or []) for tally in counted]
    for tally, share in zip(counted, shares, strict=True):
        for seat, bot in enumerate(tally.bots):
            records[index[bot]].add(tally, seat, share)

    tables = np.array([[index[bot] for bot in t.bots] for t in counted], int).reshape(
        -1, ruleset.seats
    )
    wins = np.array(shares).reshape(-1, ruleset.seats)
    counts = np.array([tally.matches for tally in counted]) * wins.any(axis=1).astype(float)
    ratings = fit(tables, wins, counts, _centre(records))
    return {
        "game": ruleset.game,
        "rules": ruleset.rules,
        "options": ruleset.options,
        "seats": ruleset.seats,
        "matches": sum(tally.matches for tally in counted),
        "decisions": sum(tally.decisions for tally in counted),
        "void": sum(tally.matches for tally in tallies if not tally.places),
        "wins_by_seat": (counts @ wins / max(counts.sum(), 1)).tolist(),
        "standings": _table(sorted(names.values()), records, ratings),
    }


def _shares(places: list[int]) -> list[float]:
    return [1 / places.count(1) if place == 1 else 0.0 for place in places]


def _centre(records: list[_Record]) -> np.ndarray[Any, np.dtype[np.bool_]]:
    """Choose the bots whose ratings mean the most."""
    ordinary = np.array([record.label is None for record in records])
    rated = np.array([record.rated > 0 for record in records])
    # A bot that was the centre all by itself would be rated exactly 0, with no interval.
    return next((each for each in (ordinary, rated) if each.sum() > 1), np.ones_like(rated))


def _table(names: list[str], records: list[_Record], ratings: Ratings) -> list[dict[str, Any]]:
    values = [round(float(value), 6) + 0.0 for value in ratings.values]
    ranks = rank(
        [(1, v) if record.rated else (0, 0) for record, v in zip(records, values, strict=True)]
    )
    order = sorted(range(len(names)), key=ranks.__getitem__)
    # The order comes from the results, so any two bots might have turned out to be neighbours.
    pairs = max(len(names) * (len(names) - 1) // 2, 1)
    rows = []
    for bot, below in zip(order, [*order[1:], None], strict=True):
        rated = records[bot].rated > 0
        comparable = rated and below is not None and records[below].rated > 0
        rating = {
            "rating": values[bot] if rated else None,
            "rating_interval": ratings.interval(bot) if rated else None,
            "clear_of_next": ratings.differ(bot, below or 0, pairs) if comparable else None,
        }
        rows.append({"rank": ranks[bot], "bot": names[bot]} | records[bot].row() | rating)
    return rows
