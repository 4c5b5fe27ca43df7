"""Writing a manifest, which binds a league's schedule, bots and results to one hash.

A manifest is one JSON document, with each scheduled match on a line of its own, so that it can be
written and read as a stream. Its hash is the SHA-256 of the file.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from croupier.errors import InputError
from croupier.files.writing import replacing
from croupier_tournament.proof.header import Header, bot_indices
from croupier_tournament.proof.match_hash import match_hash
from croupier_tournament.store.queries import Store

OPENING = b'{"croupier_manifest": '
BEFORE_MATCHES, AFTER_MATCHES = b'"matches": [\n', b"]}\n"


def write_manifest(store: Store, path: Path) -> str:
    """Write a league's manifest, and return its hash.

    The file appears whole or not at all. It may replace an earlier manifest, but no other file.
    """
    digest = hashlib.sha256()
    with replacing(path) as file:
        _check_replaceable(path, store)
        for line in manifest_lines(store):
            digest.update(line)
            file.write(line)
    return digest.hexdigest()


def manifest_hash(store: Store) -> str:
    """Return the hash that `write_manifest` would return, without writing anything."""
    digest = hashlib.sha256()
    for line in manifest_lines(store):
        digest.update(line)
    return digest.hexdigest()


def manifest_lines(store: Store) -> Iterator[bytes]:
    """Yield the lines of a league's manifest."""
    header = Header.of(store).model_dump(mode="json", exclude_defaults=True)
    yield b"%b%d,\n" % (OPENING, header.pop("croupier_manifest"))
    for key, value in header.items():
        yield from _entry_lines(key, value)
    yield BEFORE_MATCHES
    yield from _with_commas(_match_entries(store))
    yield AFTER_MATCHES


def _entry_lines(key: str, value: object) -> Iterator[bytes]:
    """Yield the lines of one key of the header. Each item of a list has a line of its own."""
    if isinstance(value, list) and value:
        yield b"%b: [\n" % _json(key)
        yield from _with_commas(map(_json, value))
        yield b"],\n"
    else:
        yield b"%b: %b,\n" % (_json(key), _json(value))


def _json(value: object) -> bytes:
    return json.dumps(value, sort_keys=True).encode()


def _with_commas(items: Iterator[bytes]) -> Iterator[bytes]:
    """Yield each item as a line, with a comma after all but the last."""
    if (previous := next(items, None)) is not None:
        for item in items:
            yield previous + b",\n"
            previous = item
        yield previous + b"\n"


def _match_entries(store: Store) -> Iterator[bytes]:
    """Yield each scheduled match's number, its bots by side, and its hash if it was played."""
    index = {id: str(at) for id, at in bot_indices(store).items()}
    rows, number = store.matches(), 0
    row = next(rows, None)
    for round in store.rounds():
        if round.first_match != number + 1:
            raise sqlite3.DatabaseError("the schedule cannot be read")
        for number, table in zip(round.numbers, round.tables.tolist(), strict=True):
            hash = "null"
            try:
                seats = ",".join([index[id] for id in table])
                if row is not None and row.id == number:
                    hash, row = f'"{match_hash(row.replay).hex()}"', next(rows, None)
            except (KeyError, TypeError) as error:
                raise sqlite3.DatabaseError(f"match {number} cannot be read") from error
            yield f"[{number},[{seats}],{hash}]".encode()
    if row is not None:
        raise sqlite3.DatabaseError(f"match {row.id} is not in the schedule")


def _check_replaceable(path: Path, store: Store) -> None:
    if not path.exists():
        return
    # The database is never opened here, because closing it would drop this process's locks on it.
    if path.is_file() and not path.samefile(store.path):
        with path.open("rb") as file:
            if file.read(len(OPENING)) in (OPENING, b""):
                return
    raise InputError(f"{path} is already there, and is not a manifest; name a new file")
