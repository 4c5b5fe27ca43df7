"""Choosing which table begins next, so that a slow or absent bot delays only its own matches."""

import heapq
from collections.abc import Callable, Iterator, Mapping

from croupier.match.arena import MOST_IN_PLAY, Arena
from croupier.match.table import Table

# A bot is busy when one decision in each of its matches would take this long. Giving it more would
# only make each match last longer, and lose more when the run is interrupted.
_BUSY_SECONDS = 1.0
_MOST_WAITING = 50_000
_NOBODY = -1  # What a waiting table is filed under once it has no busy bot.


class TablePicker:
    """Begins tables in the order of the schedule, but lets others pass those whose bots are busy.

    No table begins while the launched bots have enough to keep the cores busy. So bots that are
    equally slow stay in the order of the schedule, and a league that is stopped stays even.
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
        self._arena = arena
        self._players = arena.timed_players
        self._launched = {id: p for id, p in self._players.items() if id not in is_connected}
        self._most_seconds = (cores + 1) * _BUSY_SECONDS
        self._prepare = prepare
        self._is_connected = is_connected
        self._waiting: dict[int, list[Table]] = {}  # A heap for each bot that has been busy.
        self._waiting_count = 0
        self._has_ended = False

    @property
    def is_idle(self) -> bool:
        """Whether no table is in play or waiting."""
        return not self._waiting and not self._arena.in_play

    def tables(self, source: Iterator[Table | None]) -> Iterator[Table | None]:
        """Yield the tables of `source`, and None whenever no more can begin just now.

        The source may also yield None, with the same meaning.
        """
        if not self._players:  # Every match ends as soon as it begins, so no bot is ever busy.
            yield from (table and self._prepare(table) for table in source)
            return
        while self._waiting or not self._has_ended:
            yield from self._tables_to_begin(source)
            if self._waiting or not self._has_ended:
                yield None

    def reconsider(self) -> None:
        """Look at each waiting table again, as its busy bot may have been suspended."""
        heaps, self._waiting = self._waiting, {}
        for bot, heap in heaps.items():
            for table in heap:
                is_free = self._busy_bot(self._prepare(table)) is None
                heapq.heappush(self._waiting.setdefault(_NOBODY if is_free else bot, []), table)

    def _tables_to_begin(self, source: Iterator[Table | None]) -> Iterator[Table]:
        costs = {id: player.seconds_a_decision for id, player in self._launched.items()}
        seconds = sum(player.seated * costs[id] for id, player in self._launched.items())
        while seconds < self._most_seconds and len(self._arena.in_play) < MOST_IN_PLAY:
            if (table := self._earliest_waiting() or self._next_of(source)) is None:
                return
            if (busy := self._busy_bot(prepared := self._prepare(table))) is not None:
                heapq.heappush(self._waiting.setdefault(busy, []), table)
                self._waiting_count += 1
                continue
            in_play = len(self._arena.in_play)
            yield prepared
            if len(self._arena.in_play) != in_play:
                seconds += sum([costs.get(bot, 0) for bot in table.bots])

    def _earliest_waiting(self) -> Table | None:
        """Remove and return the earliest of the tables that wait for a bot which is now free."""
        if not (free := [bot for bot in self._waiting if not self._is_busy(bot)]):
            return None
        heap = self._waiting[bot := min(free, key=lambda bot: self._waiting[bot][0].number)]
        if len(heap) == 1:
            del self._waiting[bot]
        self._waiting_count -= 1
        return heapq.heappop(heap)

    def _next_of(self, source: Iterator[Table | None]) -> Table | None:
        if self._waiting_count >= _MOST_WAITING:
            return None
        try:
            return next(source)
        except StopIteration:
            self._has_ended = True
            return None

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
        return player.seated * player.seconds_a_decision >= _BUSY_SECONDS
