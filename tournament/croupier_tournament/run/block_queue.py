"""Dividing the unplayed schedule into blocks.

A block is a sequence of tables whose launched bots can all be alive at once, and in which no deal
comes twice.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator

import numpy as np

from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.play_order import in_bands
from croupier_tournament.store.backlog import Backlog, UnplayedTables, select_tables

BLOCK_MATCHES = 20_000


def longest_block(launched: int) -> int:
    """Return the size of a block whose matches are stored as they finish.

    The size grows with the number of launched bots, to spread the cost of launching them.
    """
    return BLOCK_MATCHES * max(launched, 1)


class BlockQueue:
    """Hands out the backlog in blocks, round by round, until the tables or the time run out.

    Tables that come back unplayed are handed out again whenever no new round may begin. So are
    those of a bot that has held up a block.
    """

    def __init__(
        self, backlog: Backlog, launched: Collection[int], processes: int, deadline: Deadline
    ) -> None:
        """A block may seat up to `processes` of the bots whose ids are in `launched`."""
        self.deadline = deadline
        self.generation = 0
        """Blocks of one generation never share a deal. Read this just after calling `block`."""
        self._processes = processes
        self._repeats_deals = any(round.repeated for round in backlog.rounds)
        self._backlog = backlog
        self._launched = np.array(sorted(launched), np.int64)
        self._ready: deque[UnplayedTables] = deque()
        self._rounds_begun = 0
        self._slow_bots: set[int] = set()
        self._returns_seen = backlog.returns

    @property
    def is_between_rounds(self) -> bool:
        """Whether every round that was begun has been played to its end."""
        return not self._outstanding

    @property
    def has_later_tables(self) -> bool:
        """Whether some tables are still to be put in a block for the first time."""
        return bool(self._ready) or self._rounds_begun < len(self._backlog.rounds)

    def has_more(self) -> bool:
        """Tell whether a block can be handed out now."""
        if not self._ready and not self._begin_round():
            self._take_returned_tables()
        return bool(self._ready) and not self.deadline.is_over

    def block(self, size: int) -> Iterator[UnplayedTables | None]:
        """Return the next block, of up to `size` tables, in one part for each round.

        It yields None whenever the deadline does not let the next round begin just now. The block
        ends early if it would otherwise need more than `processes` launched bots, or show a
        launched bot the same deal twice.
        """
        self.generation += self._repeats_deals
        return self._parts(size)

    def _parts(self, size: int) -> Iterator[UnplayedTables | None]:
        bots, processes = np.zeros(0, np.int64), self._processes
        deals: list[np.ndarray] = []
        has_repeats = False
        while size:
            while not self._ready and not self._begin_round():
                if self._rounds_begun == len(self._backlog.rounds):
                    return
                yield None
            part = self._ready.popleft()
            count = wanted = min(size, len(part.numbers))
            has_repeats = has_repeats or bool((part.deals != part.numbers).any())
            if len(self._launched) and has_repeats:
                count = _count_before_repeat(part.deals[:count], deals)
            if len(self._launched) > processes:
                newcomers = np.setdiff1d(self._launched, bots)
                fitting = _tables_within(part.tables[:count], newcomers, processes - len(bots))
                # A block takes at least one table, even if that alone exceeds the limit.
                count = max(fitting, not deals)
                bots = np.union1d(bots, np.intersect1d(part.tables[:count], newcomers))
            deals.append(part.deals[:count])
            if count < len(part.numbers):
                self._ready.appendleft(select_tables(part, slice(count, None)))
            size -= count
            if count:
                yield select_tables(part, slice(count))
            if count < wanted:
                return

    def end_block(self, block: Iterable[UnplayedTables], held_up_by: Collection[int]) -> None:
        """Take back the tables that a block left without a result, and note any slow bots."""
        for part in block:
            self._backlog.give_back(part.numbers)
        if held_up_by:
            self._slow_bots.update(held_up_by)
            ready, self._ready = self._ready, deque()
            for part in ready:
                self._queue_quick_tables(part)

    @property
    def _outstanding(self) -> int:
        rounds = self._backlog.rounds
        last_match = rounds[self._rounds_begun - 1].numbers[-1] if self._rounds_begun else 0
        return max(self._backlog.count_up_to(last_match) - self._backlog.settled, 0)

    def _begin_round(self) -> bool:
        """Begin the next round that has tables due, if there is one and there is time for it."""
        backlog, deadline = self._backlog, self.deadline
        while self._rounds_begun < len(backlog.rounds):
            due = backlog.due(self._rounds_begun)
            if tables := len(due.numbers):
                if deadline.is_set and not deadline.allows(
                    tables, backlog.settled, self._outstanding
                ):
                    return False
                self._queue_quick_tables(self._in_order_of_play(backlog.hand_out(due)))
            self._rounds_begun += 1
            if self._ready:
                return True
        return False

    def _in_order_of_play(self, part: UnplayedTables) -> UnplayedTables:
        """Reorder a round if that saves launches, unless a deadline reads its pace in order."""
        needs_no_order = len(self._launched) <= self._processes or part.tables.shape[1] != 2
        if needs_no_order or self.deadline.is_set or self._repeats_deals:
            return part
        return select_tables(part, in_bands(part.tables, self._processes))

    def _queue_quick_tables(self, part: UnplayedTables) -> None:
        """Queue the tables that have no slow bot, and give the others back for later."""
        if self._slow_bots:
            is_slow = np.asarray(np.isin(part.tables, list(self._slow_bots)).any(axis=1))
            self._backlog.give_back(part.numbers[is_slow])
            part = select_tables(part, ~is_slow)
        if len(part.numbers):
            self._ready.append(part)

    def _take_returned_tables(self) -> None:
        if self._returns_seen != self._backlog.returns:
            self._returns_seen = self._backlog.returns
            parts = map(self._backlog.due, range(self._rounds_begun))
            self._ready += (self._backlog.hand_out(part) for part in parts if len(part.numbers))
            self.generation += bool(self._ready)


def _tables_within(tables: np.ndarray, newcomers: np.ndarray, room: int) -> int:
    """Count the leading tables that together seat no more than `room` of the `newcomers`."""
    bots, first_seat = np.unique(tables, return_index=True)
    arrivals = np.sort(first_seat[np.isin(bots, newcomers)]) // tables.shape[1]
    return int(arrivals[max(room, 0)]) if len(arrivals) > max(room, 0) else len(tables)


def _count_before_repeat(deals: np.ndarray, seen: list[np.ndarray]) -> int:
    """Count the leading `deals` that are not in `seen`. A round never repeats its own deals."""
    repeats = np.flatnonzero(np.isin(deals, np.concatenate(seen))) if seen else deals[:0]
    return int(repeats[0]) if len(repeats) else len(deals)
