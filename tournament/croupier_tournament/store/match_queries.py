"""The queries on a database's matches, both finished and unfinished."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from croupier.engine.faults import Fault
from croupier.match.table import Progress
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2
from croupier_tournament.store.rows import MatchColumns, MatchRow, UnfinishedMatch

_MATCHES_AT_ONCE = 50_000
_ROWS_PER_STATEMENT = 64
_LEAST_BYTES_A_STEP = 3


class MatchFilter(TypedDict, total=False):
    """`won` and `faulted` apply to the seat of the bot named `bot` or, without one, to any seat."""

    rulesets: Sequence[int] | None
    bot: str | None
    won: bool | None
    faulted: bool


def _condition(filters: MatchFilter) -> tuple[str, dict[str, object]]:
    """Return a filter's SQL condition, and the values of its parameters."""
    rulesets, bot, won = filters.get("rulesets"), filters.get("bot"), filters.get("won")
    of_match, of_seat = [], []
    if rulesets is not None:
        of_match.append("ruleset IN (SELECT value FROM json_each(:ids))")
    if bot is not None:
        of_seat.append("seat.value IN (SELECT id FROM bots WHERE name = :bot)")
    if won is not None:
        of_seat.append("(json_extract(places, '$[' || seat.key || ']') = 1) = :won")
    if filters.get("faulted"):
        of_match.append("faults NOT NULL")
        of_seat.append("json_extract(faults, '$[' || seat.key || ']') NOT NULL")
    if of_seat:
        seats = f"SELECT 1 FROM json_each(bots) AS seat WHERE {' AND '.join(of_seat)}"
        of_match.append(f"EXISTS ({seats})")
    return " AND ".join(of_match) or "TRUE", {"ids": json.dumps(rulesets), "bot": bot, "won": won}


class MatchQueries:
    """The part of `Store` that reads and writes matches."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection

    def played_among(self, first: int, count: int) -> range | list[int]:
        """List the stored matches among `count` consecutive numbers."""
        span = "FROM matches WHERE id >= ? AND id < ?"
        if self._one(f"SELECT count(*) {span}", first, first + count) == count:
            return range(first, first + count)
        return [id for (id,) in self._db.execute(f"SELECT id {span}", (first, first + count))]

    def last_match(self) -> int:
        """Return the highest stored match number, or 0."""
        return self._one("SELECT coalesce(max(id), 0) FROM matches")

    def add_matches(self, rows: Iterable[MatchRow]) -> None:
        """Store results with their replays.

        For speed, each statement inserts many rows. Python is slow to bind None and bytes, so a
        column that is null throughout a batch is left out, and replays are bound as bytearrays.
        """
        remaining = iter(rows)
        while batch := list(islice(remaining, _ROWS_PER_STATEMENT)):
            columns = dict(zip(MatchRow._fields, zip(*batch, strict=True), strict=True))
            used = {
                name: each for name, each in columns.items() if each[0] is not None or any(each)
            }
            used["replay"] = tuple(map(bytearray, used["replay"]))
            marks = ", ".join([f"({', '.join('?' * len(used))})"] * len(batch))
            values = [*chain.from_iterable(zip(*used.values(), strict=True))]
            self._db.execute(f"INSERT INTO matches ({', '.join(used)}) VALUES {marks}", values)

    def date_matches(self, numbers: Iterable[int], at: float) -> None:
        """Record the Unix time at which these matches were stored."""
        query = "REPLACE INTO match_times SELECT value, ? FROM json_each(?)"
        self._db.execute(query, (int(at), json.dumps(list(numbers))))

    def remove_matches(self, numbers: Iterable[int], *, keep_steps: bool) -> None:
        """Remove stored matches, so that they are played again.

        With `keep_steps`, each becomes an unfinished match. If it is ever played with the same dice
        again, it then repeats its steps, and no bot makes use of what it saw the first time.
        """
        query = "DELETE FROM matches WHERE id IN (SELECT value FROM json_each(?)) RETURNING *"
        removed = self._db.execute(query, [json.dumps(list(numbers))]).fetchall()
        if keep_steps:
            rows = map(MatchRow._make, removed)
            self.save_unfinished(UnfinishedMatch(r.id, r.forfeits(), r.replay) for r in rows)

    def empty_void_matches(self) -> None:
        """Remove the steps of void matches, and the faults at those steps."""
        query = "SELECT id, replay FROM matches WHERE places IS NULL"
        for id, encoded in self._db.execute(query).fetchall():
            was = game_pb2.Replay.FromString(encoded)
            forfeits = [fault for fault in was.faults if not fault.step]
            now = game_pb2.Replay(deal=was.deal, faults=forfeits, void=was.void)
            update = "UPDATE matches SET replay = ?, decisions = 0 WHERE id = ?"
            self._db.execute(update, (now.SerializeToString(), id))

    def save_unfinished(self, matches: Iterable[UnfinishedMatch]) -> None:
        """Store how far these matches have got."""
        rows = [(id, json.dumps(forfeits), replay) for id, forfeits, replay in matches]
        self._db.executemany("REPLACE INTO unfinished VALUES (?, ?, ?)", rows)

    def forget_unfinished(self, finished: Iterable[MatchRow]) -> None:
        """Drop the saved steps of matches that now have a result."""
        keys = [(row.id, json.dumps(row.forfeits())) for row in finished]
        self._db.executemany("DELETE FROM unfinished WHERE id = ? AND forfeits = ?", keys)

    def progress(self, number: int, forfeits: Sequence[int]) -> Progress | None:
        """Return how far a match had got with these seats forfeited, if that was saved."""
        query = "SELECT replay FROM unfinished WHERE id = ? AND forfeits = ?"
        for (encoded,) in self._db.execute(query, (number, json.dumps(forfeits))).fetchall():
            replay = game_pb2.Replay.FromString(encoded)
            faults = list(map(Fault.from_message, replay.faults))
            return Progress(list(replay.steps), faults, dict(replay.notes))
        return None

    def matches(self, number: int | None = None) -> Iterator[MatchRow]:
        """Yield the stored matches in order, or only the one with this number."""
        first, last = (0, 2**62) if number is None else (min(number, 2**62),) * 2
        return self.between(first, last)

    def id_ranges(self, size: int) -> Iterator[tuple[int, int]]:
        """Yield inclusive ranges of `size` match numbers that cover every stored match."""
        last, query = 0, "SELECT coalesce(min(id), 0) FROM matches WHERE id > ?"
        while first := self._one(query, last):
            yield first, (last := first + size - 1)

    def between(self, first: int, last: int) -> Iterator[MatchRow]:
        """Yield in order the stored matches numbered from `first` to `last`, inclusive."""
        query = "SELECT * FROM matches WHERE id BETWEEN ? AND ? ORDER BY id"
        return map(MatchRow._make, self._db.execute(query, (first, last)))

    def search(
        self, *, before: int = 2**62, after: int | None = None, **filters: Unpack[MatchFilter]
    ) -> Iterator[MatchRow]:
        """Yield the matches that pass every filter, from `before` down or else from `after` up."""
        condition, values = _condition(filters)
        order = "id < :id ORDER BY id DESC" if after is None else "id > :id ORDER BY id"
        values["id"] = min(before if after is None else after, 2**62)
        query = f"SELECT * FROM matches WHERE {condition} AND {order}"
        return map(MatchRow._make, self._db.execute(query, values))

    def count_found(self, limit: int, **filters: Unpack[MatchFilter]) -> int:
        """Count the matches that `search` would find. A count with a filter stops at `limit`."""
        condition, values = _condition(filters)
        found = (
            "matches"
            if condition == "TRUE"
            else f"(SELECT 1 FROM matches WHERE {condition} LIMIT :limit)"
        )
        [(count,)] = self._db.execute(f"SELECT count(*) FROM {found}", values | {"limit": limit})
        return int(count)

    def sample(self, ruleset: int, size: int) -> list[MatchRow]:
        """Return a ruleset's latest matches that are not void."""
        query = (
            "SELECT * FROM matches WHERE ruleset = ? AND places NOT NULL ORDER BY id DESC LIMIT ?"
        )
        return list(map(MatchRow._make, self._db.execute(query, (ruleset, size))))

    def void_matches(self) -> list[int]:
        """List the matches that have no result."""
        return [id for (id,) in self._db.execute("SELECT id FROM matches WHERE places IS NULL")]

    def irregular_matches(self) -> Iterator[MatchRow]:
        """Yield the matches that have a fault or are void."""
        query = "SELECT * FROM matches WHERE faults NOT NULL OR places IS NULL"
        return map(MatchRow._make, self._db.execute(query))

    def stopped_matches(self, ruleset: int, lowest_limit: int) -> Iterator[MatchRow]:
        """Yield a ruleset's matches that reached the step limit, given the lowest that it has had.

        Only the replays that are long enough to hold that many steps are decoded.
        """
        query = (
            "SELECT * FROM matches WHERE length(replay) >= ? AND ruleset = ? AND places NOT NULL"
        )
        rows = map(
            MatchRow._make, self._db.execute(query, (_LEAST_BYTES_A_STEP * lowest_limit, ruleset))
        )
        return (row for row in rows if game_pb2.Replay.FromString(row.replay).stopped_at)

    def columns(self, ruleset: int, seats: int) -> Iterator[MatchColumns]:
        """Yield a ruleset's matches as arrays, in batches, without reading any replay."""
        span = "FROM matches WHERE id BETWEEN ? AND ? AND ruleset = ?"
        for id_range in self.id_ranges(_MATCHES_AT_ONCE):
            values = (*id_range, ruleset)
            [joined] = self._db.execute(f"SELECT {MatchColumns.selection(seats)} {span}", values)
            faults = self._db.execute(
                f"SELECT faults, json_group_array(id) {span} AND faults NOT NULL GROUP BY 1", values
            )
            if joined[0] is not None:
                yield MatchColumns.parse(joined, faults, seats)

    def columns_of(self, matches: Collection[int], seats: int) -> Iterator[MatchColumns]:
        """Yield those of these matches that have a result, in batches, without any replay."""
        numbers = sorted(matches)
        chosen = "FROM matches WHERE id IN (SELECT value FROM json_each(?)) AND places NOT NULL"
        for start in range(0, len(numbers), _MATCHES_AT_ONCE):
            ids = [json.dumps(numbers[start : start + _MATCHES_AT_ONCE])]
            [joined] = self._db.execute(f"SELECT {MatchColumns.selection(seats)} {chosen}", ids)
            faults = self._db.execute(
                f"SELECT faults, json_group_array(id) {chosen} AND faults NOT NULL GROUP BY 1", ids
            )
            if joined[0] is not None:
                yield MatchColumns.parse(joined, faults, seats)

    def sides_in(self, matches: Collection[int], ruleset: RulesetInfo) -> MatchColumns | None:
        """Return these matches with a column for each side, or None if none is stored."""
        parts = [each.by_side(ruleset) for each in self.columns_of(matches, ruleset.seats)]
        return MatchColumns._make(map(np.concatenate, zip(*parts, strict=True))) if parts else None

    def _one(self, query: str, *values: object) -> int:
        [[number]] = self._db.execute(query, values).fetchall()
        return int(number)
