"""Dividing the unplayed schedule into blocks.

A block is a sequence of consecutive tables that is played with one launch of each of its bots.
"""

import math
import time
from collections.abc import Callable, Collection, Iterator

import numpy as np

from croupier_tournament.store.unplayed import UnplayedTables, select_tables

BLOCK_MATCHES = 20_000
_OVERRUN_SECONDS = 120


def longest_block(launched: int) -> int:
    """Return the size of a block whose matches are stored as they finish.

    The size grows with the number of launched bots, to spread the cost of launching them.
    """
    return BLOCK_MATCHES * max(launched, 1)


class BlockQueue:
    """Hands out the unplayed tables in blocks, in order, until they or the time run out."""

    def __init__(
        self,
        rounds: Iterator[UnplayedTables],
        launched: Collection[int],
        played: Callable[[], int],
        deadline: float = math.inf,
    ) -> None:
        """Queue `rounds`, in which the bots with the ids in `launched` each need a process.

        `played` returns how many tables have been finished, from which the speed is estimated.
        `deadline` is a `time.time()` value. No round is begun that is likely to end after it.
        """
        self.deadline = deadline
        self._played = played
        self._handed_out = 0
        self._rounds = rounds
        self._launched = np.array(sorted(launched), np.int64)
        self._began = time.time()
        self._remainder: UnplayedTables | None = None

    @property
    def is_between_rounds(self) -> bool:
        """Whether every round that was begun has been played to its end."""
        return self._remainder is None and self._played() == self._handed_out

    def has_more(self) -> bool:
        """Tell whether there is another block."""
        if self._remainder is None:
            self._remainder = next(self._rounds, None)
            if self._remainder is not None and not self._has_time_for(len(self._remainder.numbers)):
                self._remainder, self._rounds = None, iter(())
        return self._remainder is not None and self.may_continue()

    def may_continue(self) -> bool:
        """Tell whether a round that has begun may continue.

        It may overrun the deadline by `_OVERRUN_SECONDS`, and is then left unfinished.
        """
        return time.time() < self.deadline + _OVERRUN_SECONDS

    def block(self, size: int, processes: int) -> Iterator[UnplayedTables]:
        """Yield the next block, of up to `size` tables, in one part for each round.

        The block ends early if it would otherwise need more than `processes` launched bots, or show
        a launched bot the same deal twice.
        """
        bots = np.zeros(0, np.int64)
        deals: list[np.ndarray] = []
        while size and self.has_more():
            assert self._remainder is not None
            remainder = self._remainder
            count = wanted = min(size, len(remainder.numbers))
            if len(self._launched) and (remainder.deals != remainder.numbers).any():
                count = _count_before_repeat(remainder.deals[:count], deals)
            if len(self._launched) > processes:
                newcomers = np.setdiff1d(self._launched, bots)
                fitting = _tables_within(remainder.tables[:count], newcomers, processes - len(bots))
                # A block takes at least one table, even if that alone exceeds the limit.
                count = max(fitting, not deals)
                bots = np.union1d(bots, np.intersect1d(remainder.tables[:count], newcomers))
            deals.append(remainder.deals[:count])
            self._remainder = (
                select_tables(remainder, slice(count, None))
                if count < len(remainder.numbers)
                else None
            )
            self._handed_out += count
            size -= count
            if count:
                yield select_tables(remainder, slice(count))
            if count < wanted:
                return

    def _has_time_for(self, tables: int) -> bool:
        now, played = time.time(), self._played()
        seconds_per_table = (now - self._began) / played if played else 0
        return now + seconds_per_table * (self._handed_out - played + tables) < self.deadline


def _tables_within(tables: np.ndarray, newcomers: np.ndarray, room: int) -> int:
    """Count the leading tables that together seat no more than `room` of the `newcomers`."""
    bots, first_seat = np.unique(tables, return_index=True)
    arrivals = np.sort(first_seat[np.isin(bots, newcomers)]) // tables.shape[1]
    return int(arrivals[max(room, 0)]) if len(arrivals) > max(room, 0) else len(tables)


def _count_before_repeat(deals: np.ndarray, seen: list[np.ndarray]) -> int:
    """Count the leading `deals` that are not in `seen`. A round never repeats its own deals."""
    repeats = np.flatnonzero(np.isin(deals, np.concatenate(seen))) if seen else deals[:0]
    return int(repeats[0]) if len(repeats) else len(deals)
