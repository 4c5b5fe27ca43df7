"""Playing one block of the schedule. Nothing here uses the database, so workers can run it."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

import numpy as np

from croupier.match.loop import Match
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.system import usable_cores
from croupier_tournament.run.collector import (
    DELIVERY_SECONDS,
    Collector,
    Deliver,
    Delivery,
    SavedSteps,
)
from croupier_tournament.run.kept_bots import KeptBots
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.store.backlog import UnplayedTables

_PATIENCE_SECONDS = 3


class _StopError(Exception):
    """Unwinds play at once, without waiting for any bot's answer."""


class BlockPlayer:
    """Plays one block, and delivers its results as they finish."""

    def __init__(
        self,
        lineup: Lineup,
        forfeits: Forfeits,
        deliver: Deliver,
        bots: KeptBots,
        generation: int,
        cores: int | None = None,
        delivery_seconds: float = DELIVERY_SECONDS,
        saved_steps: SavedSteps | None = None,
    ) -> None:
        cores = cores or usable_cores()
        self.parts: list[UnplayedTables] = []
        """The parts of the block that have been taken so far."""
        self.held_up_by: set[int] = set()
        """The slow bots whose matches were dropped, for a later block to play."""
        self._lineup = lineup
        self._has_had_quick_match, self._last_quick_at = False, time.monotonic()
        self._bots, self._pool = bots, bots.pool_for(generation)
        self._runner = MatchRunner(
            lineup.bots, lineup.secret, lineup.settings, cores=cores, pool=self._pool
        )
        self._collector = Collector(
            lineup,
            self._runner.arena,
            cores,
            forfeits,
            deliver,
            saved_steps,
            every_seconds=delivery_seconds,
        )

    def play(
        self,
        block: Iterable[UnplayedTables | None],
        *,
        seconds: float = math.inf,
        is_over: Callable[[], bool] = lambda: False,
        has_others_waiting: Callable[[], bool] = lambda: True,
    ) -> None:
        """Play a block from the BlockQueue. Some of its tables may be left without a result.

        No table begins after `seconds`, and play stops at once when `is_over`. It also stops if
        only slow bots' matches are left while other blocks are waiting, and sets `held_up_by`.
        """

        def on_progress(match: Match | None) -> None:
            self._collector.add(match)
            if match is None:
                if self._is_held_up() and has_others_waiting():
                    players = self._runner.arena.timed_players
                    self.held_up_by = {id for id, player in players.items() if player.is_slow}
                if self.held_up_by or is_over():
                    raise _StopError
            elif not self._has_had_quick_match:
                self._has_had_quick_match = not self._has_slow_bot(match)

        tables = self._collector.picker.tables(self._tables(iter(block)))
        if math.isfinite(until := time.monotonic() + seconds):
            tables = takewhile(lambda _: time.monotonic() < until, tables)
        with suppress(_StopError):
            self._bots.run(self._runner.play_as_ready(tables, on_progress))

    def last_delivery(self) -> Delivery:
        """Return all that has not been delivered, once `play` has returned or raised."""
        return self._collector.last_delivery()

    def _is_held_up(self) -> bool:
        """Tell whether quick bots have played, and for some time only slow bots' matches have."""
        in_play, now = self._runner.arena.in_play, time.monotonic()
        is_at_the_end = self._has_had_quick_match and self._collector.picker.has_read_all
        if not (is_at_the_end and all(map(self._has_slow_bot, in_play))):
            self._last_quick_at = now
        return now - self._last_quick_at > _PATIENCE_SECONDS

    def _has_slow_bot(self, match: Match) -> bool:
        players = self._runner.arena.timed_players
        return any(players[bot].is_slow for bot in match.table.bots if bot in players)

    def _tables(self, block: Iterator[UnplayedTables | None]) -> Iterator[Table | None]:
        """Yield a block's tables. It ends if it has to wait and no result could end the wait."""
        is_up_to_date, seated = False, frozenset[int]()
        for part in block:
            if part is not None:
                is_up_to_date = False
                self.parts.append(part)
                if self._pool:
                    self._pool.wanted = seated = seated.union(np.unique(part.tables).tolist())
                yield from self._lineup.tables(part)
            elif not self._collector.picker.is_idle:
                yield None
            elif is_up_to_date:
                return
            else:
                self._collector.flush()
                is_up_to_date = True
