"""Playing one block of the schedule. Nothing here uses the database, so workers can run it."""

import asyncio
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import takewhile

from croupier.bots.entrant import OutputSink
from croupier.match.loop import Match
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.system import usable_cores
from croupier_tournament.run.collector import DELIVERY_SECONDS, Collector, Deliver, Delivery
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.store.unplayed import UnplayedTables


class _OutOfTimeError(Exception):
    """Unwinds play at the end of the grace, without waiting for any bot's answer."""


class BlockPlayer:
    """Plays tables with one launch of each bot, and delivers their results as they finish."""

    def __init__(
        self,
        lineup: Lineup,
        forfeits: Forfeits,
        deliver: Deliver,
        output: OutputSink,
        cores: int | None = None,
        delivery_seconds: float = DELIVERY_SECONDS,
    ) -> None:
        cores = cores or usable_cores()
        self._lineup = lineup
        self._runner = MatchRunner(lineup.bots, lineup.secret, lineup.settings, output, cores=cores)
        self._collector = Collector(
            lineup, self._runner.arena, cores, forfeits, deliver, every_seconds=delivery_seconds
        )

    def play(
        self,
        block: Iterable[UnplayedTables | None],
        deadline: Deadline | None = None,
        seconds: float = math.inf,
    ) -> None:
        """Play a block from the BlockQueue. Some of its tables may be left without a result.

        No table begins after `seconds`, and those in play are dropped once `deadline` is over.
        """

        def add_until_the_deadline(match: Match | None) -> None:
            self._collector.add(match)
            if match is None and deadline and deadline.is_over:
                raise _OutOfTimeError

        tables = self._collector.picker.tables(self._tables(iter(block)))
        if math.isfinite(until := time.monotonic() + seconds):
            tables = takewhile(lambda _: time.monotonic() < until, tables)
        add = add_until_the_deadline if deadline and deadline.is_set else self._collector.add
        with suppress(_OutOfTimeError):
            asyncio.run(self._runner.play_as_ready(tables, add))

    def last_delivery(self) -> Delivery:
        """Return all that has not been delivered, once `play` has returned or raised."""
        return self._collector.last_delivery()

    def _tables(self, block: Iterator[UnplayedTables | None]) -> Iterator[Table | None]:
        """Yield a block's tables. It ends if it has to wait and no result could end the wait."""
        is_up_to_date = False
        for part in block:
            if part is not None:
                is_up_to_date = False
                yield from self._lineup.tables(part)
            elif not self._collector.picker.is_idle:
                yield None
            elif is_up_to_date:
                return
            else:
                self._collector.flush()
                is_up_to_date = True
