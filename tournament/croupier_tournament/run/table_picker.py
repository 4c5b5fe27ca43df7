"""Choosing which table begins next, so that a slow or absent bot delays only its own matches."""

import heapq
import math
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from itertools import chain

from croupier.match.arena import MOST_IN_PLAY, Arena
from croupier.match.table import Table

# A bot's load is the time that one decision in each of its matches would take. With this much it
# is busy: more would only make each match last longer, and lose more when the run is interrupted.
_BUSY_SECONDS = 1.0
# The limit on waiting tables grows with the tables that have begun, and with time once some bot is
# known to be slow or is remote. So few are set aside while bots are starting.
_MOST_WAITING, _WAITING_A_SECOND = 50_000, 2000
_NOBODY = -1  # What a waiting table is filed under if it may no longer have a busy bot.
# Many quick bots need more than MOST_IN_PLAY matches between them, for each to get full batches.
_MATCHES_A_BOT, _MOST_FOR_MANY_BOTS = 256, 8192
_RESIZE_SECONDS = 0.2
# Finding the slow bots means looking at every bot, so a larger field does that less often.
_LOOK_SECONDS_A_BOT = 0.0005


def most_in_play(launched: int, seconds_a_decision: float) -> int:
    """Return how many matches to keep in play. Only quick bots get more than the usual number."""
    wanted = min(_MATCHES_A_BOT * launched, _MOST_FOR_MANY_BOTS)
    return max(min(wanted, int(_BUSY_SECONDS / seconds_a_decision)), MOST_IN_PLAY)


class TablePicker:
    """Begins tables in the order of the schedule, but lets others pass those whose bots are busy.

    Slow launched bots also count as busy while their loads add up to enough for every core. So
    they keep to the order of the schedule among themselves, and stay even if the run is stopped.
    """

    def __init__(
        self,
        arena: Arena,
        cores: int,
        prepare: Callable[[Table], Table],
        is_connected: Mapping[int, Callable[[], bool]],
    ) -> None:
        """`prepare` adds forfeits and progress to a table as it begins.

        `is_connected` has an entry for each remote bot.
        """
        self.has_read_all = False
        """Whether every table has begun or is waiting."""
        self._arena = arena
        self._players = arena.timed_players
        self._most_load = (cores + 1) * _BUSY_SECONDS
        self._prepare = prepare
        self._is_connected = is_connected
        self._waiting: dict[int, list[Table]] = {}  # A heap for each bot that has been busy.
        self._slow: dict[int, float] = {}  # The seconds a decision of each slow launched bot.
        self._slow_load = self._find_slow_at = 0.0
        self._away: dict[int, int] = {}  # How many matches each disconnected bot is in.
        self._parked: Counter[int] = Counter()  # How many of each bot's matches those are.
        self._parked_matches = 0
        self._most_in_play, self._resize_at = MOST_IN_PLAY, 0.0
        self._begun = 0
        self._held_up_since = time.monotonic() if is_connected else math.inf
        self._must_reconsider = False

    @property
    def is_idle(self) -> bool:
        """Whether no table is in play or waiting."""
        return not self._waiting and not self._arena.in_play

    def tables(self, source: Iterator[Table | None]) -> Iterator[Table | None]:
        """Yield the tables of `source`, and None whenever no more can begin just now.

        The source may also yield None, with the same meaning.
        """
        if not self._players:  # Every match ends as soon as it begins, so no bot is ever busy.
            for table in source:
                yield table and self._prepare(table)
            return
        while self._waiting or not self.has_read_all:
            begun = 0
            for next_table in self._tables_to_begin(source):
                yield next_table
                if (begun := begun + 1) == MOST_IN_PLAY:
                    break  # Some bots may have become free, so look at the waiting tables again.
            else:
                if self._waiting or not self.has_read_all:
                    yield None

    def reconsider(self) -> None:
        """Have each waiting table looked at again, as its busy bot may have been suspended."""
        self._must_reconsider = True

    def _tables_to_begin(self, source: Iterator[Table | None]) -> Iterator[Table]:
        self._count_parked()
        self._resize()
        in_play, limit = self._arena.in_play, self._most_in_play + self._parked_matches
        if len(in_play) >= limit:
            return
        self._measure_load()
        for table in chain(self._freed_tables(), self._new_tables(source)):
            if (busy := self._busy_bot(prepared := self._prepare(table))) is not None:
                heapq.heappush(self._waiting.setdefault(busy, []), table)
                continue
            if self._slow:
                self._slow_load += sum(self._slow.get(bot, 0) for bot in table.bots)
            self._begun += 1
            yield prepared
            if len(in_play) >= limit:
                return

    def _resize(self) -> None:
        if not self._is_connected and time.monotonic() > self._resize_at:
            self._resize_at = time.monotonic() + _RESIZE_SECONDS
            if paces := [each.seconds_a_decision for each in self._players.values() if each.seated]:
                self._most_in_play = most_in_play(len(paces), statistics.median(paces))

    def _count_parked(self) -> None:
        """Count the matches in play whose remote bot is away. They keep no other bot busy."""
        remote = self._is_connected.items()
        away = {id: self._players[id].seated for id, is_connected in remote if not is_connected()}
        if away != self._away:
            tables = (match.table.bots for match in self._arena.in_play)
            parked = [bots for bots in tables if not away.keys().isdisjoint(bots)]
            self._away, self._parked_matches = away, len(parked)
            self._parked = Counter(chain(*parked))

    def _seated(self, bot: int) -> int:
        return self._players[bot].seated - self._parked.get(bot, 0)

    def _measure_load(self) -> None:
        if time.monotonic() > self._find_slow_at:
            self._find_slow_at = time.monotonic() + _LOOK_SECONDS_A_BOT * len(self._players)
            self._slow = {
                id: player.seconds_a_decision
                for id, player in self._players.items()
                if player.is_slow and player.concurrency == 1 and id not in self._is_connected
            }
        self._slow_load = sum(self._seated(id) * each for id, each in self._slow.items())
        if self._slow:
            self._held_up_since = min(self._held_up_since, time.monotonic())

    def _freed_tables(self) -> Iterator[Table]:
        """Remove and yield, earliest first, the tables that wait for a bot which is now free."""
        if self._must_reconsider and self._waiting:
            self._waiting = {_NOBODY: sorted(chain(*self._waiting.values()))}
        self._must_reconsider = False
        heads = sorted((heap[0].number, bot) for bot, heap in self._waiting.items())
        while heads:
            if not self._is_busy(bot := heapq.heappop(heads)[1]):
                table = heapq.heappop(heap := self._waiting[bot])
                if heap:
                    heapq.heappush(heads, (heap[0].number, bot))
                else:
                    del self._waiting[bot]
                yield table

    def _new_tables(self, source: Iterator[Table | None]) -> Iterator[Table]:
        """Yield the source's tables until it pauses or ends, or too many are waiting."""
        seconds = max(time.monotonic() - self._held_up_since, 0)
        limit = min(MOST_IN_PLAY + self._begun + _WAITING_A_SECOND * seconds, _MOST_WAITING)
        while not self._waiting or sum(map(len, self._waiting.values())) < limit:
            try:
                table = next(source)
            except StopIteration:
                self.has_read_all, table = True, None
            if table is None:
                return
            yield table

    def _busy_bot(self, table: Table) -> int | None:
        for seat, bot in enumerate(table.bots):
            if self._is_busy(bot) and seat not in table.forfeits:
                return bot
        return None

    def _is_busy(self, bot: int) -> bool:
        if (player := self._players.get(bot)) is None:
            return False
        if bot in self._is_connected and not self._is_connected[bot]():
            return True
        if (concurrency := player.concurrency) > 1 and self._seated(bot) < concurrency:
            return False
        if bot in self._slow and self._slow_load >= self._most_load:
            return True
        return self._seated(bot) * player.seconds_a_decision >= _BUSY_SECONDS
