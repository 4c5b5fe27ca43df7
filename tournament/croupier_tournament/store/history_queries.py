"""The queries on a season's past: its ratings, and its days' standings."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from croupier_tournament.store.match_queries import MatchQueries

_HOUR_SECONDS = 60 * 60
_MOST_BYTES_A_DAY = 2**28


class RatingPoint(NamedTuple):
    """A team's rating in one ruleset at one time, with its 95% interval."""

    at: float
    ruleset: int
    version: int
    """The version that earned it. A remote bot has only the version 0."""
    rating: float
    low: float
    high: float
    is_score: bool = False
    """Whether the figures are of the mean score, by which the ruleset was ranked at the time."""


class HistoryQueries:
    """Reads and writes a season's history, through the connection of an open store."""

    def __init__(self, store: MatchQueries) -> None:
        self._db = store._db

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Make all of the reads in the body see one moment, without holding up any writer."""
        with self._db:
            self._db.execute("BEGIN")
            yield

    def ratings(self, team: int) -> list[RatingPoint]:
        """Return all of a team's ratings, oldest first."""
        rows = self._db.execute(
            "SELECT at, ruleset, version, rating, low, high, is_score FROM ratings"
            " WHERE team = ? ORDER BY at, ruleset, version",
            [team],
        )
        return list(map(RatingPoint._make, rows))

    def last_rating(self, team: int, ruleset: int, version: int) -> RatingPoint | None:
        """Return a version's last rating in a ruleset, if it has had one."""
        rows = self._db.execute(
            "SELECT at, ruleset, version, rating, low, high, is_score FROM ratings"
            " WHERE (team, ruleset, version) = (?, ?, ?) ORDER BY hour DESC LIMIT 1",
            (team, ruleset, version),
        ).fetchall()
        return RatingPoint._make(rows[0]) if rows else None

    def set_rating(self, team: int, point: RatingPoint) -> None:
        """Store a rating, in place of any that its version had in that ruleset and hour."""
        self._db.execute(
            "REPLACE INTO ratings (team, hour, at, ruleset, version, rating, low, high, is_score)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (team, int(point.at // _HOUR_SECONDS), *point),
        )

    def days(self) -> list[str]:
        """List the days that have standings, in order."""
        return [day for (day,) in self._db.execute("SELECT day FROM days ORDER BY day")]

    def standings_on(self, day: str) -> dict[str, Any] | None:
        """Return the last standings on or before a day, if there are any."""
        query = "SELECT standings FROM days WHERE day <= ? ORDER BY day DESC LIMIT 1"
        rows = self._db.execute(query, [day]).fetchall()
        return unpack_standings(rows[0][0]) if rows else None

    def set_standings(self, day: str, document: dict[str, Any]) -> None:
        """Store a day's standings, in place of any that it had."""
        packed = zlib.compress(json.dumps(document, separators=(",", ":")).encode())
        self._db.execute("REPLACE INTO days VALUES (?, ?)", (day, packed))


def unpack_standings(packed: bytes) -> dict[str, Any]:
    """Decode one day's standings. zlib's checksum reveals any damage to them."""
    unpacker = zlib.decompressobj()
    try:
        document = json.loads(unpacker.decompress(packed, _MOST_BYTES_A_DAY))
    except (zlib.error, RecursionError, TypeError, ValueError):
        document = None
    if not (unpacker.eof and isinstance(document, dict) and "games" in document):
        raise sqlite3.DatabaseError("the standings of a day cannot be read")
    return document
