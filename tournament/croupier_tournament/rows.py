"""A match as one row of the database: the replay, and beside it what the standings need."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, Self

from croupier.fault import Fault
from croupier.match import Match


class Row(NamedTuple):
    """The columns of `matches`. Those that go by seat are JSON arrays."""

    id: int
    ruleset: int
    bots: str
    places: str | None
    scores: str | None
    faults: str | None
    decisions: int
    replay: bytes

    @classmethod
    def of(cls, match: Match, ruleset: int) -> Self:
        """Pack a finished match."""
        places = scores = faults = None
        if result := match.result:
            places, scores = by_seat(result.places), by_seat(result.scores)
            faults = causes_by_seat(match.faults, match.ruleset.seats)
        bots, replay = by_seat(match.table.bots) or "", match.replay().SerializeToString()
        return cls(match.number, ruleset, bots, places, scores, faults, match.decisions, replay)


@lru_cache(maxsize=65_536)
def by_seat(values: tuple[object, ...] | None) -> str | None:
    """Write one value for each seat."""
    return json.dumps(values, separators=(",", ":")) if values else None


def causes_by_seat(faults: Mapping[int, Fault], seats: int) -> str | None:
    """Write each seat's cause of fault, unless there was none at all."""
    if not faults:
        return None
    return by_seat(tuple(faults[seat].cause if seat in faults else None for seat in range(seats)))
