"""Every query on a league's database."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from google.protobuf.message import DecodeError

from croupier.bots.entrant import Readiness
from croupier.engine.dice import Secret
from croupier.match.arena import Incident
from croupier.match.thinking_time import ThinkingTime
from croupier.plugins.loader import Plugin
from croupier.rules.ruleset import Ruleset, RulesetInfo
from croupier.v1 import game_pb2
from croupier_tournament.schedule.round import Round
from croupier_tournament.store import database
from croupier_tournament.store.rows import MatchColumns, MatchRow, make_row

_MATCHES_AT_ONCE = 50_000
_ROWS_PER_STATEMENT = 64


class StoredRuleset(NamedTuple):
    """A ruleset as it was when its matches were played."""

    info: RulesetInfo
    secret: Secret


class StoredBot(NamedTuple):
    """One version of a bot."""

    name: str
    fingerprint: str
    readiness: Readiness
    entered: bool
    """False once the bot has changed or left the league file, and its matches stop counting."""
    staff: bool = False
    """Whether it is a staff bot, which all the other bots play in a gauntlet."""


class Store:
    """An open database of a league or of single matches. Get one from `reading` or `writing`."""

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection

    @classmethod
    @contextmanager
    def reading(cls, path: Path, *, checked: bool = False) -> Iterator[Self]:
        """Open a league read-only. `checked` skips the check for damage, if already done."""
        with database.reading(path, checked=checked) as connection, _reporting_decode_errors():
            yield cls(path, connection)

    @classmethod
    @contextmanager
    def writing(cls, path: Path, *, create: bool = True, checked: bool = False) -> Iterator[Self]:
        """Open a league as its only writer."""
        with (
            database.writing(path, create=create, checked=checked) as connection,
            _reporting_decode_errors(),
        ):
            yield cls(path, connection)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all of the writes in the body, or none. Every write must be inside one."""
        with self._db:
            yield

    def settings(self) -> dict[str, Any]:
        """Return the settings. A new file has none."""
        rows = self._db.execute("SELECT key, value FROM settings")
        return {key: json.loads(value) for key, value in rows}

    def update_settings(self, settings: Mapping[str, object]) -> None:
        """Add or replace settings."""
        rows = [(key, json.dumps(value)) for key, value in settings.items()]
        self._db.executemany("REPLACE INTO settings VALUES (?, ?)", rows)

    def add_plugins(self, plugins: Iterable[Plugin]) -> None:
        """Record the plugins that loaded. Their source is kept for reference, and is never run."""
        rows = [(each.name, each.version, each.source) for each in plugins if not each.error]
        self._db.executemany("INSERT OR IGNORE INTO plugins VALUES (?, ?, ?)", rows)

    def rulesets(self) -> dict[int, StoredRuleset]:
        """Return the rulesets by id."""
        rows = self._db.execute("SELECT id, message, secret FROM rulesets ORDER BY id")
        return {
            id: StoredRuleset(RulesetInfo.from_message(game_pb2.Ruleset.FromString(m)), Secret(key))
            for id, m, key in rows
        }

    def descriptions(self, ruleset: int) -> list[game_pb2.Description]:
        """Return the authors' descriptions of a ruleset's game and house rules."""
        [[message]] = self._db.execute("SELECT message FROM rulesets WHERE id = ?", [ruleset])
        return list(game_pb2.Ruleset.FromString(message).descriptions)

    def secret(self) -> Secret:
        """Return a league's secret, which all of its rulesets share."""
        [[key]] = self._db.execute("SELECT secret FROM rulesets ORDER BY id LIMIT 1").fetchall()
        return Secret(key)

    def add_ruleset(self, ruleset: Ruleset, secret: Secret) -> int:
        """Add a ruleset, and return its id."""
        readable = (ruleset.game, json.dumps(ruleset.rules), json.dumps(ruleset.options))
        row = (*readable, ruleset.seats, ruleset.message().SerializeToString(), secret.key)
        return self._one("INSERT INTO rulesets VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id", *row)

    def bots(self) -> dict[int, StoredBot]:
        """Return every version of every bot, by id."""
        return {
            id: StoredBot(name, hash, Readiness(tuple(json.loads(games)), why), *map(bool, flags))
            for id, name, hash, games, why, *flags in self._db.execute("SELECT * FROM bots")
        }

    def withdraw_bots(self) -> None:
        """Mark every bot as no longer in the league."""
        self._db.execute("UPDATE bots SET entered = 0")

    def enter_bot(
        self, name: str, fingerprint: str, readiness: Readiness, *, staff: bool = False
    ) -> int:
        """Put a version of a bot in the league, under its old id if it has one."""
        return self._one(
            "INSERT INTO bots VALUES (NULL, ?, ?, ?, ?, 1, ?) ON CONFLICT (name, fingerprint) DO"
            " UPDATE SET games = excluded.games, absence = excluded.absence, entered = 1"
            " RETURNING id",
            *(name, fingerprint, json.dumps(readiness.games), readiness.absence, staff),
        )

    def rounds(self, from_match: int = 1) -> Iterator[Round]:
        """Yield the rounds in order, starting with the one that holds match `from_match`."""
        rows = self._db.execute(
            "SELECT first_match, ruleset, tables, seats, rotation, first_deal, repeated"
            " FROM rounds JOIN rulesets ON id = ruleset"
            " WHERE first_match >= (SELECT coalesce(max(first_match), 0) FROM rounds"
            " WHERE first_match <= ?) ORDER BY first_match",
            (from_match,),
        )
        for first_match, ruleset, packed, seats, *repeats in rows:
            if not isinstance(packed, bytes) or len(packed) % (2 * seats):
                raise sqlite3.DatabaseError("the schedule cannot be read")
            tables = np.frombuffer(packed, "<u2").reshape(-1, seats)
            yield Round(first_match, ruleset, tables, *repeats)

    def add_round(self, round: Round) -> Round:
        """Put a round at the end of the schedule, and return it with its match numbers."""
        last = list(self.rounds(from_match=2**62))
        first = last[0].numbers.stop if last else 1
        round = round._replace(first_match=first, first_deal=round.first_deal or first)
        repeats = round.rotation, round.first_deal, round.repeated
        row = (first, round.ruleset, *repeats, round.tables.astype("<u2").tobytes())
        self._db.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?, ?)", row)
        return round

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

    def forget_void_matches(self) -> None:
        """Drop the matches that have no result, so that they are played again."""
        self._db.execute("DELETE FROM matches WHERE places IS NULL")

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
        return map(make_row, self._db.execute(query, (first, last)))

    def search(
        self,
        *,
        rulesets: Sequence[int] | None = None,
        bot: str | None = None,
        won: bool | None = None,
        faulted: bool = False,
        before: int = 2**62,
    ) -> Iterator[MatchRow]:
        """Yield the matches that pass every filter, latest first.

        `won` and `faulted` apply to the seat of the bot named `bot` or, without a name, to any
        seat.
        """
        seat_conditions = ["TRUE"]
        if bot is not None:
            seat_conditions.append("seat.value IN (SELECT id FROM bots WHERE name = :bot)")
        if won is not None:
            seat_conditions.append("(json_extract(places, '$[' || seat.key || ']') = 1) = :won")
        if faulted:
            seat_conditions.append("json_extract(faults, '$[' || seat.key || ']') NOT NULL")
        query = (
            "SELECT * FROM matches WHERE id < :before"
            " AND (:ids = 'null' OR ruleset IN (SELECT value FROM json_each(:ids)))"
            f" {'AND faults NOT NULL' if faulted else ''} AND EXISTS (SELECT 1"
            f" FROM json_each(bots) AS seat WHERE {' AND '.join(seat_conditions)}) ORDER BY id DESC"
        )
        values = {"ids": json.dumps(rulesets), "bot": bot, "won": won, "before": min(before, 2**62)}
        return map(make_row, self._db.execute(query, values))

    def sample(self, ruleset: int, size: int) -> list[MatchRow]:
        """Return a ruleset's latest matches that are not void."""
        query = (
            "SELECT * FROM matches WHERE ruleset = ? AND places NOT NULL ORDER BY id DESC LIMIT ?"
        )
        return list(map(make_row, self._db.execute(query, (ruleset, size))))

    def since_first_fault(self) -> Iterator[tuple[int, list[int], list[int]]]:
        """Yield the ruleset, bots and faulted seats of each match, from the first fault on.

        The matches are in order, and void ones are left out.
        """
        for ruleset, bots, faults in self._db.execute(
            "SELECT ruleset, bots, faults FROM matches WHERE places NOT NULL"
            " AND id >= (SELECT min(id) FROM matches WHERE faults NOT NULL) ORDER BY id"
        ):
            causes = json.loads(faults) if faults else ()
            yield ruleset, json.loads(bots), [seat for seat, cause in enumerate(causes) if cause]

    def columns(self, ruleset: int, seats: int) -> Iterator[MatchColumns]:
        """Yield a ruleset's matches as arrays, in batches, without reading any replay."""
        span = "FROM matches WHERE id BETWEEN ?1 AND ?2 AND ruleset = ?3"
        for id_range in self.id_ranges(_MATCHES_AT_ONCE):
            values = (*id_range, ruleset)
            [joined] = self._db.execute(f"SELECT {MatchColumns.selection(seats)} {span}", values)
            faults = self._db.execute(
                f"SELECT faults, json_group_array(id) {span} AND faults NOT NULL GROUP BY 1", values
            )
            if joined[0] is not None:
                yield MatchColumns.parse(joined, faults, seats)

    def incidents(self) -> list[Incident]:
        """Return the failures for which no match was blamed."""
        return list(map(Incident._make, self._db.execute("SELECT * FROM incidents")))

    def add_incidents(self, incidents: Iterable[Incident]) -> None:
        """Record failures for which no match was blamed."""
        self._db.executemany("INSERT INTO incidents VALUES (?, ?, ?)", incidents)

    def thinking(self) -> dict[int, ThinkingTime]:
        """Return the thinking time of each bot that has been timed, by id."""
        return {
            bot: ThinkingTime(*rest) for bot, *rest in self._db.execute("SELECT * FROM thinking")
        }

    def add_thinking(self, thinking: Mapping[int, ThinkingTime]) -> None:
        """Add to the bots' stored thinking times."""
        self._db.executemany(
            "INSERT INTO thinking VALUES (?, ?, ?, ?, ?) ON CONFLICT (bot) DO UPDATE SET"
            " decisions = decisions + excluded.decisions, seconds = seconds + excluded.seconds,"
            " longest = max(longest, excluded.longest),"
            " lost_seconds = lost_seconds + excluded.lost_seconds",
            [(bot, *astuple(each)) for bot, each in thinking.items() if each.decisions],
        )

    def tokens(self) -> dict[str, int]:
        """Return the remote bots' ids by the hashes of their tokens."""
        return dict(self._db.execute("SELECT hash, bot FROM tokens"))

    def set_token(self, bot: int, hash: str) -> None:
        """Store the hash of a bot's token, replacing any earlier one."""
        self._db.execute("REPLACE INTO tokens VALUES (?, ?)", (bot, hash))

    def _one(self, query: str, *values: object) -> int:
        [[number]] = self._db.execute(query, values).fetchall()
        return int(number)


@contextmanager
def _reporting_decode_errors() -> Iterator[None]:
    try:
        yield
    except (DecodeError, json.JSONDecodeError) as error:
        raise sqlite3.DatabaseError("a stored value cannot be read") from error
