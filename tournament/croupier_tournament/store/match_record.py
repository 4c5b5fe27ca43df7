"""One match from a database or an export, with all that is known of how it was dealt."""

import json
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.settings import Terms
from croupier.replays.replay import Replay
from croupier.replays.transcript import read_transcripts
from croupier_tournament.store.database import is_sqlite
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import Archive


class Record(NamedTuple):
    """A replay, with a number and a name for each seat."""

    replay: Replay
    bots: tuple[int, ...]
    """Their ids. An export has none, so there they go by seat."""
    secret: Secret | None
    terms: Terms
    """Those of its league. Anything but a league's database has the usual ones."""


def read_record(file: Path, number: int | None) -> Record:
    """Read the match with that number, or else the last."""
    return _stored(file, number) if is_sqlite(file) else _exported(file, number)


def _stored(db: Path, number: int | None) -> Record:
    with Store.reading(db) as store:
        archive, settings = Archive(store), store.settings()
        [row] = archive.rows(number or archive.latest())
        with archive.trusting(row):
            replay = archive.replay(row)
    terms = Terms(**{key.name: settings[key.name] for key in fields(Terms) if key.name in settings})
    return Record(replay, tuple(json.loads(row.bots)), archive.rulesets[row.ruleset].secret, terms)


def _exported(file: Path, number: int | None) -> Record:
    for found in read_transcripts(file):
        if (match := found.replay.match or found.line) == number:
            break
    if number not in (None, match):
        raise InputError(f"{file} has no match {number}; its last is {match}")
    seats = range(len(found.replay.places) or len(found.replay.bots))
    names = found.replay.bots or [f"seat {seat}" for seat in seats]
    if not (replay := replace(found.replay, match=match, bots=names)).fits_its_table():
        raise InputError(f"{file}, line {found.line}: the match does not fit its `players`")
    return Record(replay, tuple(seat + 1 for seat in seats), found.secret, Terms())
