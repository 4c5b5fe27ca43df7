"""A match as one row of the database: its replay, and the columns that the standings need."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from croupier.engine.faults import Cause, Fault
from croupier.match.loop import Match
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2

CAUSES = (None, *(cause.value for cause in Cause))


class MatchRow(NamedTuple):
    """A row of `matches`. `bots`, `places`, `scores` and `faults` are JSON arrays by seat."""

    id: int
    ruleset: int
    bots: str
    places: str | None
    scores: str | None
    faults: str | None
    decisions: int
    replay: bytes

    @staticmethod
    def of(match: Match, ruleset: int) -> "MatchRow":
        """Make the row for a finished match. `ruleset` is its ruleset's id in the database."""
        places = scores = faults = None
        if result := match.result:
            places, scores = by_seat(result.places), by_seat(result.scores)
            if match.faults:
                faults = causes_by_seat(match.faults, match.ruleset.seats)
        number, bots, replay = match.number, by_seat(match.table.bots) or "", match.encode()
        return MatchRow(number, ruleset, bots, places, scores, faults, match.decisions, replay)

    def causes(self) -> list[str | None]:
        """Return each seat's cause of fault, or an empty list if none faulted or it is void."""
        return list(json.loads(self.faults or "[]"))

    def forfeits(self) -> tuple[int, ...]:
        """Return the seats whose bots had been suspended."""
        if self.places:
            return tuple(seat for seat, why in enumerate(self.causes()) if why == Cause.SUSPENSION)
        # A void match has no `faults` column, so its faults are read from the replay.
        faults = game_pb2.Replay.FromString(self.replay).faults
        return tuple(each.seat for each in faults if each.cause == game_pb2.CAUSE_SUSPENSION)

    def fits(self, seats: int) -> bool:
        """Tell whether each JSON array has one value of the right type for each seat."""
        return (
            _is_by_seat(self.bots, seats, int)
            and (self.places is None or _is_by_seat(self.places, seats, int))
            and (self.scores is None or _is_by_seat(self.scores, seats, int | float))
            and (self.faults is None or _is_by_seat(self.faults, seats, str | None))
        )


class UnfinishedMatch(NamedTuple):
    """A row of `unfinished`: the steps and faults so far, encoded as a replay."""

    id: int
    forfeits: tuple[int, ...]
    replay: bytes

    @staticmethod
    def of(match: Match) -> "UnfinishedMatch":
        """Make the row for a match that is in play, or has been cancelled."""
        return UnfinishedMatch(match.number, match.table.forfeits, match.encode())


@lru_cache(maxsize=65_536)
def _is_by_seat(text: str, seats: int, kind: Any) -> bool:
    try:
        values = json.loads(text)
    except (RecursionError, TypeError, ValueError):
        return False
    return (
        type(values) is list
        and len(values) == seats
        and all(isinstance(each, kind) for each in values)
    )


class MatchColumns(NamedTuple):
    """Many matches, without their replays, as arrays with a row for each match.

    All but `ids` and `decisions` have a column for each seat.
    """

    ids: NDArray[np.int64]
    decisions: NDArray[np.int64]
    bots: NDArray[np.int64]
    places: NDArray[np.int64]
    """0 in a void match."""
    scores: NDArray[np.float64]
    """NaN in a match that has none."""
    causes: NDArray[np.uint8]
    """Indices into `CAUSES`, so 0 is no fault."""

    def by_side(self, ruleset: RulesetInfo) -> Self:
        """Return these matches with a column for each side, whose score is the mean of its seats'.

        Places are not renumbered, so they keep only their order.
        """
        if not ruleset.scoring.partnerships:
            return self
        sides = list(map(list, ruleset.sides))
        return self._replace(
            bots=self.bots[:, [seats[0] for seats in sides]],
            places=self.places[:, [seats[0] for seats in sides]],
            scores=np.column_stack([self.scores[:, seats].mean(axis=1) for seats in sides]),
            causes=np.column_stack([self.causes[:, seats].max(axis=1) for seats in sides]),
        )

    @staticmethod
    def selection(seats: int) -> str:
        """Return SQL expressions that concatenate each column's values into one string.

        Parsing those strings is far faster than fetching the rows one at a time.
        """
        zeros, nans = (",".join([blank] * seats) for blank in ("0", "nan"))
        return (
            "group_concat(id), group_concat(decisions), group_concat(bots),"
            f" group_concat(coalesce(places, '{zeros}')),"
            f" iif(count(scores), group_concat(coalesce(scores, '{nans}')), NULL)"
        )

    @classmethod
    def parse(cls, joined: Sequence[str], faults: Iterable[tuple[str, str]], seats: int) -> Self:
        """Parse the strings that `selection` selects.

        `faults` pairs each distinct value of the `faults` column with a JSON array of the ids of
        the matches that have it.
        """
        try:
            ids, decisions = map(_numbers, joined[:2])
            shape, decisions = (len(ids), seats), decisions.reshape(len(ids))
            if any(text and text.count("[") > len(ids) for text in joined[2:]):
                raise ValueError("nested arrays")
            bots, places = (_numbers(text).reshape(shape) for text in joined[2:4])
            scores = _scores(joined[4]).reshape(shape) if joined[4] else np.full(shape, np.nan)
            causes = np.zeros(shape, np.uint8)
            for named, matches in faults:
                rows = np.searchsorted(ids, json.loads(matches))
                causes[rows] = list(map(CAUSES.index, json.loads(named)))
        except (RecursionError, TypeError, ValueError) as error:
            raise sqlite3.DatabaseError("a stored result cannot be read") from error
        return cls(ids, decisions, bots, places, scores, causes)


def _numbers(text: str, kind: type = np.int64) -> NDArray[Any]:
    return np.loadtxt([text.replace("[", "").replace("]", "")], kind, delimiter=",", ndmin=1)


def _scores(text: str) -> NDArray[np.float64]:
    if not any(mark in text for mark in ".en"):
        with suppress(ValueError):
            return _numbers(text).astype(float)  # Integers parse several times faster.
    return _numbers(text, float)


@lru_cache(maxsize=65_536)
def by_seat(values: tuple[object, ...] | None) -> str | None:
    """Encode a value for each seat as a compact JSON array, or return None if there are none."""
    return json.dumps(values, separators=(",", ":")) if values else None


def causes_by_seat(faults: Mapping[int, Fault], seats: int) -> str | None:
    """Encode each seat's cause of fault as a JSON array, or return None if no seat faulted."""
    if not faults:
        return None
    return by_seat(tuple(faults[seat].cause if seat in faults else None for seat in range(seats)))
