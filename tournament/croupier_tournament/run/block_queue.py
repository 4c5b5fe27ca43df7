"""Cutting the unplayed schedule into blocks, each of which has one launch of its bots."""

import math
import time
from collections.abc import Callable, Collection, Iterator

import numpy as np

from croupier_tournament.store.unplayed import UnplayedTables, select_tables

BLOCK_MATCHES = 20_000
_OVERRUN_SECONDS = 120


def longest_block(launched: int) -> int:
    """Size a block whose matches are stored as they end, so that its launches are worth it."""
    return BLOCK_MATCHES * max(launched, 1)


class BlockQueue:
    """Hands out the schedule in order, until it or the time runs out."""

    def __init__(
        self,
        rounds: Iterator[UnplayedTables],
        launched: Collection[int],
        played: Callable[[], int],
        deadline: float = math.inf,
    ) -> None:
        """`played` counts the tables that have come back, which gives the pace.

        `deadline` is by `time.time`. No round is begun that is likely to end after it.
        """
        self.deadline = deadline
        self._played = played
        self._cut = 0
        self._rounds = rounds
        self._launched = np.array(sorted(launched), np.int64)
        self._began = time.time()
        self._rest: UnplayedTables | None = None

    @property
    def is_between_rounds(self) -> bool:
        """Whether every round that was begun has been played to its end."""
        return self._rest is None and self._played() == self._cut

    def has_more(self) -> bool:
        """Tell whether there is another block."""
        if self._rest is None:
            self._rest = next(self._rounds, None)
            if self._rest is not None and not self._has_time_for(len(self._rest.numbers)):
                self._rest, self._rounds = None, iter(())
        return self._rest is not None and self.may_go_on()

    def may_go_on(self) -> bool:
        """A round that overruns gets a little more time, and then is left unfinished."""
        return time.time() < self.deadline + _OVERRUN_SECONDS

    def block(self, size: int, processes: int) -> Iterator[UnplayedTables]:
        """Yield up to `size` tables.

        The block ends early rather than need more than `processes` launched bots, or show any of
        them a deal twice.
        """
        bots = np.zeros(0, np.int64)
        deals: list[np.ndarray] = []
        while size and self.has_more():
            assert self._rest is not None
            rest = self._rest
            count = wanted = min(size, len(rest.numbers))
            if len(self._launched) and (rest.deals != rest.numbers).any():
                count = _before_repeat(rest.deals[:count], deals)
            if len(self._launched) > processes:
                newcomers = np.setdiff1d(self._launched, bots)
                fitting = _tables_within(rest.tables[:count], newcomers, processes - len(bots))
                count = max(fitting, not deals)  # A table may itself be larger than the limit.
                bots = np.union1d(bots, np.intersect1d(rest.tables[:count], newcomers))
            deals.append(rest.deals[:count])
            self._rest = (
                select_tables(rest, slice(count, None)) if count < len(rest.numbers) else None
            )
            self._cut += count
            size -= count
            if count:
                yield select_tables(rest, slice(count))
            if count < wanted:
                return

    def _has_time_for(self, tables: int) -> bool:
        now, played = time.time(), self._played()
        each = (now - self._began) / played if played else 0
        return now + each * (self._cut - played + tables) < self.deadline


def _tables_within(tables: np.ndarray, newcomers: np.ndarray, room: int) -> int:
    """Count the first tables that bring in no more than `room` of the newcomers."""
    bots, first_seat = np.unique(tables, return_index=True)
    arrivals = np.sort(first_seat[np.isin(bots, newcomers)]) // tables.shape[1]
    return int(arrivals[max(room, 0)]) if len(arrivals) > max(room, 0) else len(tables)


def _before_repeat(deals: np.ndarray, seen: list[np.ndarray]) -> int:
    """Count a round's first deals that are new. No round has one twice."""
    repeats = np.flatnonzero(np.isin(deals, np.concatenate(seen))) if seen else deals[:0]
    return int(repeats[0]) if len(repeats) else len(deals)
