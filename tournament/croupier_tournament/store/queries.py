"""The store, which makes every query on a league's database."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from croupier.bots.entrant import Readiness
from croupier.engine.dice import Secret
from croupier.match.arena import Incident
from croupier.match.thinking_time import ThinkingTime
from croupier.plugins.loader import Plugin
from croupier.rules.ruleset import Ruleset, RulesetInfo
from croupier.v1 import game_pb2
from croupier_tournament.schedule.round import Round
from croupier_tournament.store import database
from croupier_tournament.store.format_state import FormatState
from croupier_tournament.store.match_queries import MatchQueries
from croupier_tournament.store.suspension import Reason, Suspension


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
    unisolated: bool = False
    """Whether it has filled a partnership without a separate sandbox for each seat."""


class Store(MatchQueries):
    """An open database of a league or of single matches. Get one from `reading` or `writing`."""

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
        """Commit all of the writes in the body, or none. Every write must be inside one.

        The write lock is taken first, so that what the body reads is still true when it commits.
        """
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def settings(self) -> dict[str, Any]:
        """Return the settings. A new file has none."""
        rows = self._db.execute("SELECT key, value FROM settings")
        return {key: json.loads(value) for key, value in rows}

    def update_settings(self, settings: Mapping[str, object]) -> None:
        """Add or replace settings."""
        rows = [(key, json.dumps(value)) for key, value in settings.items()]
        self._db.executemany("REPLACE INTO settings VALUES (?, ?)", rows)

    def add_plugins(self, plugins: Iterable[Plugin], *, with_source: bool = True) -> None:
        """Record the plugins that loaded. Their source is kept for reference, and is never run."""
        loaded = [each for each in plugins if not each.error]
        rows = [(each.name, each.version, each.source if with_source else None) for each in loaded]
        self._db.executemany("INSERT OR IGNORE INTO plugins VALUES (?, ?, ?)", rows)

    def rulesets(self) -> dict[int, StoredRuleset]:
        """Return the rulesets by id."""
        rows = self._db.execute("SELECT id, message, secret FROM rulesets ORDER BY id")
        return {
            id: StoredRuleset(RulesetInfo.from_message(game_pb2.Ruleset.FromString(m)), Secret(key))
            for id, m, key in rows
        }

    def listed_rulesets(self) -> dict[int, StoredRuleset]:
        """Return the rulesets that count, which are all but those that a season has dropped."""
        dropped = self.settings().get("dropped_rulesets", [])
        return {id: each for id, each in self.rulesets().items() if id not in dropped}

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
        sides = len(ruleset.sides) if ruleset.scoring.partnerships else None
        row = (*readable, ruleset.seats, ruleset.message().SerializeToString(), secret.key, sides)
        return self._one(
            "INSERT INTO rulesets VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id", *row
        )

    def update_ruleset(self, id: int, ruleset: Ruleset) -> None:
        """Store a ruleset's description again. Its catalogue and its sides must be as they were."""
        message = ruleset.message().SerializeToString()
        self._db.execute("UPDATE rulesets SET message = ? WHERE id = ?", (message, id))

    def format_states(self) -> dict[int, FormatState]:
        """Return the state of each ruleset, by id, if the league's rounds depend on its results."""
        rows = self._db.execute("SELECT ruleset, state FROM format_states ORDER BY ruleset")
        return {id: FormatState.parse(text) for id, text in rows}

    def set_format_state(self, ruleset: int, state: FormatState | None) -> None:
        """Replace or remove a ruleset's state."""
        self._db.execute("DELETE FROM format_states WHERE ruleset = ?", [ruleset])
        if state is not None:
            row = ruleset, json.dumps(asdict(state))
            self._db.execute("INSERT INTO format_states VALUES (?, ?)", row)

    def bots(self) -> dict[int, StoredBot]:
        """Return every version of every bot, by id."""
        rows = self._db.execute(
            "SELECT id, name, fingerprint, games, absence, sits_out, entered, staff, unisolated"
            " FROM bots"
        )
        bots = {}
        for id, name, fingerprint, games, absence, sits_out, *flags in rows:
            readiness = Readiness(tuple(json.loads(games)), absence, tuple(json.loads(sits_out)))
            bots[id] = StoredBot(name, fingerprint, readiness, *map(bool, flags))
        return bots

    def field(self, ruleset: RulesetInfo) -> dict[int, StoredBot]:
        """Return the entered bots that play a ruleset, by id, in order of name."""
        by_name = sorted(self.bots().items(), key=lambda each: each[1].name)
        return {
            id: bot for id, bot in by_name if bot.entered and bot.readiness.takes_part_in(ruleset)
        }

    def withdraw_bots(self) -> None:
        """Mark every bot as no longer in the league."""
        self._db.execute("UPDATE bots SET entered = 0")

    def enter_bot(
        self, name: str, fingerprint: str, readiness: Readiness, *, staff: bool = False
    ) -> int:
        """Put a version of a bot in the league, under its old id if it has one."""
        games, absence, sits_out = readiness
        return self._one(
            "INSERT INTO bots (name, fingerprint, games, absence, entered, staff, sits_out)"
            " VALUES (?, ?, ?, ?, 1, ?, ?) ON CONFLICT (name, fingerprint) DO"
            " UPDATE SET games = excluded.games, absence = excluded.absence, entered = 1,"
            " sits_out = excluded.sits_out RETURNING id",
            *(name, fingerprint, json.dumps(games), absence, staff, json.dumps(sits_out)),
        )

    def flag_unisolated(self, bot: int) -> None:
        """Record for good that a bot's partners could have shared what they saw."""
        self._db.execute("UPDATE bots SET unisolated = 1 WHERE id = ?", [bot])

    def recipe(self, name: str, fingerprint: str) -> str | None:
        """Return the JSON that says how to run a version of a bot again, if there is any."""
        query = "SELECT recipe FROM bots WHERE (name, fingerprint) = (?, ?)"
        return next((text for (text,) in self._db.execute(query, (name, fingerprint))), None)

    def set_recipe(self, bot: int, recipe: str) -> None:
        """Store how to run a version of a bot again."""
        self._db.execute("UPDATE bots SET recipe = ? WHERE id = ?", (recipe, bot))

    def rounds(self, from_match: int = 1) -> Iterator[Round]:
        """Yield the rounds in order, starting with the one that holds match `from_match`."""
        rows = self._db.execute(
            "SELECT first_match, ruleset, tables, coalesce(sides, seats), rotation, first_deal,"
            " repeated"
            " FROM rounds JOIN rulesets ON id = ruleset"
            " WHERE first_match >= (SELECT coalesce(max(first_match), 0) FROM rounds"
            " WHERE first_match <= ?) ORDER BY first_match",
            (from_match,),
        )
        for first_match, ruleset, packed, sides, *repeats in rows:
            if not isinstance(packed, bytes) or len(packed) % (2 * sides):
                raise sqlite3.DatabaseError("the schedule cannot be read")
            tables = np.frombuffer(packed, "<u2").reshape(-1, sides)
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

    def format_1_matches(self, size: int) -> NDArray[np.bool_]:
        """Mark, among `size` match numbers, those whose results would date from format 1."""
        settings, marks = self.settings(), np.zeros(size, bool)
        marks[: settings.get("last_match_of_format_1", 0) + 1] = True
        return marks & ~np.isin(np.arange(size), settings.get("played_since_format_1", []))

    def note_played(self, numbers: Sequence[int]) -> None:
        """Note newly stored matches, so that none is later taken for a result of format 1."""
        settings = self.settings()
        if min(numbers) <= (last := settings.get("last_match_of_format_1", 0)):
            since = {*settings.get("played_since_format_1", []), *numbers}
            self.update_settings({"played_since_format_1": sorted(n for n in since if n <= last)})

    def suspensions(self) -> list[Suspension]:
        """Return the suspensions that are in force."""
        rows = self._db.execute("SELECT * FROM suspensions ORDER BY ruleset, bot, rivals, faults")
        return [
            Suspension(id, bot, tuple(json.loads(rivals)), Reason(why), tuple(json.loads(faults)))
            for id, bot, rivals, why, faults in rows
        ]

    def set_suspensions(self, suspensions: Iterable[Suspension]) -> None:
        """Replace the suspensions that are in force."""
        self._db.execute("DELETE FROM suspensions")
        rows = [
            (ruleset, bot, json.dumps(rivals), reason.value, json.dumps(faults))
            for ruleset, bot, rivals, reason, faults in suspensions
        ]
        self._db.executemany("INSERT INTO suspensions VALUES (?, ?, ?, ?, ?)", rows)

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
            [(bot, *astuple(each)) for bot, each in thinking.items() if each != ThinkingTime()],
        )

    def tokens(self) -> dict[str, int]:
        """Return the remote bots' ids by the hashes of their tokens."""
        return dict(self._db.execute("SELECT hash, bot FROM tokens"))

    def set_token(self, bot: int, hash: str) -> None:
        """Store the hash of a bot's token, replacing any earlier one."""
        self._db.execute("REPLACE INTO tokens VALUES (?, ?)", (bot, hash))


@contextmanager
def _reporting_decode_errors() -> Iterator[None]:
    try:
        yield
    except (DecodeError, json.JSONDecodeError) as error:
        raise sqlite3.DatabaseError("a stored value cannot be read") from error
