"""Reading one match from a database or an export, with its secret and settings where known."""

import json
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.match.settings import MatchSettings
from croupier.replays.replay import Replay
from croupier.replays.transcript import Transcript, read_transcripts
from croupier_tournament.store.database import is_sqlite
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader


class MatchRecord(NamedTuple):
    """A replay that has a match number and bots' names, and what else is known of the match."""

    replay: Replay
    bots: tuple[int, ...]
    """The bots' ids, by seat. An export has no ids, so its seats are numbered from 1."""
    secret: Secret | None
    settings: MatchSettings
    """The league's match settings, or the defaults if the file is not a league's database."""


def read_match(file: Path, number: int | None) -> MatchRecord:
    """Read the match with this number, or the last match if `number` is None."""
    return _stored(file, number) if is_sqlite(file) else _exported(file, number)


def is_export(file: Path) -> bool:
    """Tell whether a file begins as JSON does. Any other is treated as a database, and refused.

    This process must not have the file open as a database, as closing it here would drop its locks.
    """
    try:
        if not file.is_file():
            return False
        with file.open("rb") as content:
            start = content.read(1024)
    except (OSError, ValueError) as error:
        raise file_error(file, error) from error
    return start.decode(json.detect_encoding(start), "ignore").lstrip().startswith("{")


def exported_matches(file: Path) -> Iterator[MatchRecord]:
    """Yield each match of an export, in the file's order."""
    return (_record_of(file, found) for found in read_transcripts(file))


def _stored(db: Path, number: int | None) -> MatchRecord:
    with Store.reading(db) as store:
        reader, stored = ReplayReader(store), store.settings()
        [row] = reader.rows(number or reader.latest())
        with reader.reporting_damage(row):
            replay = reader.replay(row)
    settings = MatchSettings(
        **{key.name: stored[key.name] for key in fields(MatchSettings) if key.name in stored}
    )
    return MatchRecord(
        replay, tuple(json.loads(row.bots)), reader.rulesets[row.ruleset].secret, settings
    )


def _exported(file: Path, number: int | None) -> MatchRecord:
    for found in read_transcripts(file):
        if (match := found.replay.match or found.line) == number:
            break
    if number not in (None, match):
        raise InputError(f"{file} has no match {number}; its last is {match}")
    return _record_of(file, found)


def _record_of(file: Path, found: Transcript) -> MatchRecord:
    match = found.replay.match or found.line
    seats = range(len(found.replay.places) or len(found.replay.bots))
    names = found.replay.bots or [f"seat {seat}" for seat in seats]
    if not (replay := replace(found.replay, match=match, bots=names)).has_valid_seats():
        raise InputError(f"{file}, line {found.line}: the match does not fit its `players`")
    return MatchRecord(replay, tuple(seat + 1 for seat in seats), found.secret, MatchSettings())
