"""Checking a league's file for damage, before anything in it is used or anything is written.

SQLite keeps no checksums, so this checks the structure of every page, and that the small SQL tables
hold plausible values. Each match is checked later, when it is read. Of an upload's content, only
the length is checked here, and a backup checks its hash.
"""

import json
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from google.protobuf.message import DecodeError

from croupier.engine.dice import SECRET_BYTES
from croupier.match.settings import MatchSettings
from croupier.rules.ruleset import RulesetInfo
from croupier.v1 import game_pb2
from croupier_tournament.store.format_state import FormatState
from croupier_tournament.store.history_queries import unpack_standings
from croupier_tournament.store.migrations import format_of
from croupier_tournament.store.suspension import Reason

_SMALL_TABLES = ("settings", "rulesets", "bots", "rounds", "incidents", "thinking", "tokens")
_SINCE_FORMAT_2 = ("suspensions", "unfinished")
_SINCE_FORMAT_3 = (
    *("teams", "uploads", "upload_files", "notices"),
    *("match_times", "ratings", "days", "finals"),
)
_SINCE_FORMAT_4 = ("format_states",)
# These are the years 1 to 9999, with a day to spare for time zones.
_TIMES = "BETWEEN -62135683200 AND 253402387200"
# Each query finds the damaged rows of one of a season's tables.
_SEASON_DAMAGE = {
    "teams": f"SELECT 1 FROM teams WHERE extension NOT {_TIMES}",
    "uploads": (
        f"SELECT 1 FROM uploads LEFT JOIN upload_files ON upload = id WHERE at NOT {_TIMES}"
        " OR version NOT BETWEEN 1 AND 1 << 31 OR (reason IS NULL AND length(content) IS NOT size)"
    ),
    "notices": (
        f"SELECT 1 FROM notices WHERE at NOT {_TIMES} OR event NOT IN ('withdrawn', 'reinstated')"
    ),
    "match_times": f"SELECT 1 FROM match_times WHERE at NOT {_TIMES}",
    "ratings": (
        f"SELECT 1 FROM ratings WHERE at NOT {_TIMES} OR version < 0"
        " OR max(abs(rating), abs(low), abs(high)) > 1e18"
    ),
    "days": "SELECT 1 FROM days WHERE day IS NULL OR day IS NOT date(day, '+0 days')",
    "finals": f"SELECT 1 FROM finals WHERE at NOT {_TIMES} OR secret_hash IS NULL",
}
# Only the types of these values matter.
_REQUIRED_SETTINGS = {"name": "", "repeat_deals": False, "anonymous": False}
_OPTIONAL_SETTINGS = {
    "plugins": {},
    "changes": [],
    "last_match_of_format_1": 0,
    "played_since_format_1": [],
    "dropped_rulesets": [],
    "qualified": {},
    "season_database": "",
}
_EXAMPLE_SETTINGS = asdict(MatchSettings()) | _REQUIRED_SETTINGS | _OPTIONAL_SETTINGS
_CHANGE_KEYS = {"what", "was", "now", "after_match"}


def check(db: sqlite3.Connection) -> None:
    """Raise a DatabaseError that names the first damage found."""
    try:
        damaged = next(_damage(db), None)
    except (DecodeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a stored value cannot be read") from error
    if damaged:
        raise sqlite3.DatabaseError(f"its {damaged} cannot be read")


def _damage(db: sqlite3.Connection) -> Iterator[str]:
    """Yield the name of each part of the database that is damaged."""
    if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        yield "pages"
    # This raises an error if the stored schema is not valid text.
    db.execute("SELECT sql FROM sqlite_master").fetchall()
    tables: tuple[str, ...] = _SMALL_TABLES + (_SINCE_FORMAT_2 if format_of(db) >= 2 else ())
    tables += _SINCE_FORMAT_3 if format_of(db) >= 3 else ()
    tables += _SINCE_FORMAT_4 if format_of(db) >= 4 else ()
    yield from (table for table in tables if not _has_declared_types(db, table))
    if not _are_valid_settings(
        {key: json.loads(v) for key, v in db.execute("SELECT * FROM settings")}
    ):
        yield "settings"
    for seats, message, secret in db.execute("SELECT seats, message, secret FROM rulesets"):
        ruleset = RulesetInfo.from_message(game_pb2.Ruleset.FromString(message))
        if not 0 < seats == ruleset.seats or len(secret) != SECRET_BYTES:
            yield "rulesets"
    for id, text in db.execute("SELECT id, games FROM bots"):
        if not 0 < id < 2**16 or not _is_list_of_texts(text):
            yield "bots"
    if db.execute(
        "SELECT 1 FROM rounds LEFT JOIN rulesets ON id = ruleset WHERE id IS NULL"
        " OR min(first_match, first_deal, length(tables)) < 1 OR min(rotation, repeated) < 0"
        " OR max(first_match, first_deal, rotation, repeated) >= 1 << 31"
    ).fetchall():
        yield "schedule"
    if format_of(db) >= 2 and not _are_valid_suspensions(db):
        yield "suspensions"
    if db.execute("SELECT 1 FROM matches WHERE id < 1 OR id >= 1 << 31 LIMIT 1").fetchall():
        yield "matches"
    if format_of(db) >= 3:
        yield from _season_damage(db)
    if format_of(db) >= 4:
        yield from _tournament_damage(db)


def _tournament_damage(db: sqlite3.Connection) -> Iterator[str]:
    for message, sides in db.execute("SELECT message, coalesce(sides, seats) FROM rulesets"):
        if len(RulesetInfo.from_message(game_pb2.Ruleset.FromString(message)).sides) != sides:
            yield "rulesets"
    bots = {id for (id,) in db.execute("SELECT id FROM bots WHERE entered")}
    rulesets = {id for (id,) in db.execute("SELECT id FROM rulesets")}
    for ruleset, state in db.execute("SELECT * FROM format_states"):
        if ruleset not in rulesets or not bots.issuperset(FormatState.parse(state).bots):
            yield "format"


def _season_damage(db: sqlite3.Connection) -> Iterator[str]:
    if not all(_is_list_of_texts(text) for (text,) in db.execute("SELECT sits_out FROM bots")):
        yield "bots"
    for table in _SINCE_FORMAT_3:
        if db.execute(f"PRAGMA foreign_key_check({table})").fetchone():
            yield table
    yield from (table for table, query in _SEASON_DAMAGE.items() if db.execute(query).fetchone())
    for name, digest, rulesets in db.execute("SELECT file_name, digest, rulesets FROM uploads"):
        # The name and the digest become parts of paths.
        is_safe = re.fullmatch(r"\w[\w.+-]*", name) and re.fullmatch(r"[0-9a-f]{64}", digest)
        passed = json.loads(rulesets)
        if not is_safe or not isinstance(passed, dict) or set(map(type, passed.values())) - {bool}:
            yield "uploads"
    for (packed,) in db.execute("SELECT standings FROM days"):
        unpack_standings(packed)


def _is_list_of_texts(encoded: str) -> bool:
    values = json.loads(encoded)
    return isinstance(values, list) and not set(map(type, values)) - {str}


def _has_declared_types(db: sqlite3.Connection, table: str) -> bool:
    """Tell whether an SQL table exists, and each value is null or has its column's type."""
    columns = db.execute("SELECT name, lower(type) FROM pragma_table_info(?)", [table]).fetchall()
    # The names come from the file, so they are quoted.
    quoted = [name.replace('"', '""') for name, _ in columns]
    wrong = " OR ".join(f"typeof(\"{name}\") NOT IN (?, 'null')" for name in quoted)
    query = f"SELECT 1 FROM {table} WHERE {wrong} LIMIT 1"
    return bool(columns) and not db.execute(query, [kind for _, kind in columns]).fetchall()


def _are_valid_suspensions(db: sqlite3.Connection) -> bool:
    bots = {id for (id,) in db.execute("SELECT id FROM bots")}
    return all(
        bots >= {bot, *json.loads(rivals)}
        and reason in list(Reason)
        and set(map(type, json.loads(faults))) == {int}
        for _, bot, rivals, reason, faults in db.execute("SELECT * FROM suspensions")
    )


def _are_valid_settings(settings: dict[str, Any]) -> bool:
    if settings.get("kind") != "league":
        return not settings or settings["kind"] == "single"
    return (
        settings.keys() >= _REQUIRED_SETTINGS.keys()
        and all(
            _has_type_of(settings.get(key, example), example)
            for key, example in _EXAMPLE_SETTINGS.items()
        )
        and all(set(change) >= _CHANGE_KEYS for change in settings.get("changes", []))
    )


def _has_type_of(value: object, example: object) -> bool:
    return type(value) is type(example) or {type(value), type(example)} == {int, float}
