"""Reading a manifest into arrays, which take under 50 bytes for each two-seat match."""

import hashlib
import re
import sqlite3
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.files.validation import explain_first_error
from croupier_tournament.proof.header import FORMAT, Header
from croupier_tournament.proof.manifest import (
    AFTER_MATCHES,
    BEFORE_MATCHES,
    OPENING,
    manifest_lines,
)
from croupier_tournament.schedule.round import Round
from croupier_tournament.store.queries import Store

_MAX_LINE_BYTES = 64_000_000
_NO_HASH = bytes(32)
_OPENING = re.compile(re.escape(OPENING) + rb"(\d{1,9}),\n")
_MATCH = re.compile(rb'\[(\d{1,10}),\[(\d{1,5}(?:,\d{1,5})*)\],(?:null|"([0-9a-f]{64})")\],?\n')


class _MalformedError(Exception):
    """A manifest is not as `write_manifest` writes one."""


class Manifest:
    """A manifest that has been read. Its rounds refer to rulesets and bots by index."""

    def __init__(self, lines: Iterable[bytes]) -> None:
        self._digest, self._hashes = hashlib.sha256(), bytearray(_NO_HASH)
        remaining = self._hashing(lines)
        self.header = _read_header(remaining)
        self.rulesets = [each.info() for each in self.header.rulesets]
        self.void = frozenset(self.header.void)
        self.rounds = list(self._read_rounds(remaining))
        if next(remaining, None) != AFTER_MATCHES or next(remaining, None) is not None:
            raise _MalformedError("it does not end after its last match")
        self._check_deals()
        self.hash = self._digest.hexdigest()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a manifest's file. Raise InputError if it is anything else, or is damaged."""
        try:
            with path.open("rb") as file:
                return cls(iter(partial(file.readline, _MAX_LINE_BYTES), b""))
        except _MalformedError as error:
            raise InputError(
                f"{path}: {error}; give an unchanged file from `croupier replay export --manifest`"
            ) from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (OSError, ValueError) as error:
            raise file_error(path, error) from error

    @classmethod
    def of(cls, store: Store) -> Self:
        """Return the manifest of a league's database."""
        try:
            return cls(manifest_lines(store))
        except _MalformedError as error:
            raise sqlite3.DatabaseError(str(error)) from None

    @property
    def played(self) -> NDArray[np.bool_]:
        """Whether each match has a hash, by match number."""
        return np.asarray(np.frombuffer(self._hashes, np.uint64).reshape(-1, 4).any(axis=1))

    def hash_of(self, match: int) -> bytes | None:
        """Return a match's hash, or None if it was not played or not scheduled."""
        hash = bytes(self._hashes[32 * match : 32 * (match + 1)])
        return None if hash in (b"", _NO_HASH) else hash

    def round_index(self, match: int) -> int:
        """Return the index in `rounds` of the last round that begins at or before a match."""
        return max(bisect_right(self.rounds, match, key=lambda each: each.first_match) - 1, 0)

    def seats_of(self, match: int) -> tuple[Round, list[int]]:
        """Return a scheduled match's round, and its bots by seat."""
        round = self.rounds[self.round_index(match)]
        by_side = round.tables[match - round.first_match].tolist()
        return round, list(self.rulesets[round.ruleset].by_seat(by_side))

    def _hashing(self, lines: Iterable[bytes]) -> Iterator[bytes]:
        for line in lines:
            self._digest.update(line)
            yield line

    def _read_rounds(self, lines: Iterator[bytes]) -> Iterator[Round]:
        first, bots = 1, len(self.header.bots)
        for each in self.header.rounds:
            sides, packed = len(self.rulesets[each.ruleset].sides), array("H")
            for number in range(first, first + each.tables):
                found = _MATCH.fullmatch(next(lines, b""))
                table = list(map(int, found[2].split(b","))) if found else []
                if not found or int(found[1]) != number or len(table) != sides:
                    raise _MalformedError(f"match {number} cannot be read")
                if max(table) >= bots:
                    raise _MalformedError(f"match {number} has a bot that is not listed")
                packed.extend(table)
                self._hashes += bytes.fromhex(found[3].decode()) if found[3] else _NO_HASH
            tables = np.frombuffer(packed, np.uint16).reshape(-1, sides)
            yield Round(first, each.ruleset, tables, each.rotation, each.first_deal, each.repeated)
            first += each.tables

    def _check_deals(self) -> None:
        """Refuse a schedule that picks its deals, as it could pick lucky ones."""
        plays = set()
        for round in (each for each in self.rounds if each.repeated):
            play, first = (round.first_deal, round.rotation), self.round_index(round.first_deal)
            if play in plays or not round.repeats(self.rounds[first]):
                raise _MalformedError(f"match {round.first_match} has a deal that it was not due")
            plays.add(play)


def _read_header(lines: Iterator[bytes]) -> Header:
    if not (opening := _OPENING.fullmatch(next(lines, b""))):
        raise _MalformedError("it is not a manifest, or has been reformatted")
    if (version := int(opening[1])) > FORMAT:
        raise InputError(
            f"it has format {version}, and this release reads up to {FORMAT}; upgrade Croupier"
        )
    text = bytearray(opening[0])
    for line in lines:
        text += line
        if line == BEFORE_MATCHES:
            try:
                return Header.model_validate_json(text + AFTER_MATCHES)
            except ValidationError as error:
                if error.errors()[0]["type"] == "json_invalid":
                    raise _MalformedError("it is not JSON") from None
                raise _MalformedError(explain_first_error(error, lambda _: ())[1]) from None
    raise _MalformedError("it ends before its matches")
