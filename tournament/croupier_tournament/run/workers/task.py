"""Playing one block in a worker process."""

import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from croupier.launch.load import on_heavy_load
from croupier.runner.bot_output import OutputTails
from croupier_tournament.run.blocks import BlockPlayer
from croupier_tournament.run.collector import Delivery
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.store.rows import make_row
from croupier_tournament.store.unplayed import UnplayedTables

_REPORT_SECONDS = 1.0

_opened: dict[str, tuple[Lineup, tempfile.TemporaryDirectory[str]]] = {}
_opening = threading.Lock()  # A Dask worker may have several threads.


class Task(NamedTuple):
    """A block to play, the forfeits known when it was submitted, and the cores it may use."""

    block: list[UnplayedTables]
    forfeits: Forfeits
    cores: int
    seconds: float
    """No table begins after this long, so that a slow bot's tables do not occupy the worker."""


class Report(NamedTuple):
    """A delivery from a worker, with what its bots have printed."""

    rows: list[tuple[Any, ...]]
    """Plain tuples, which are several times faster to send between processes than MatchRows."""
    rest: Delivery
    output: dict[str, bytes]
    is_under_load: bool

    @property
    def delivery(self) -> Delivery:
        """The delivery, with its rows put back."""
        return self.rest._replace(rows=list(map(make_row, self.rows)))


SendReport: TypeAlias = Callable[[Report], Forfeits]
"""Passes a report to the coordinator, and returns the latest forfeits."""


class TaskResult(NamedTuple):
    """The last report of a block, and how many matches it played in how many seconds."""

    report: Report
    matches: int
    seconds: float


def run_task(payload: Payload, task: Task, send: SendReport) -> TaskResult:
    """Play a block, and `send` its results every second or so. The last of them are returned.

    Each process opens a payload only once, and caches its lineup.
    """
    with _opening:
        if payload.id not in _opened:
            folder = tempfile.TemporaryDirectory(prefix="croupier-")
            _opened[payload.id] = payload.open(Path(folder.name)), folder
        lineup, _ = _opened[payload.id]
    reporter = _Reporter(send)
    on_heavy_load.set(reporter.under_load.set)
    player = BlockPlayer(
        lineup, task.forfeits, reporter.deliver, reporter.output.add, task.cores, _REPORT_SECONDS
    )
    player.play(task.block, seconds=task.seconds)
    return reporter.result(player.last_delivery(), sum(len(part.numbers) for part in task.block))


class _Reporter:
    """Turns a block's deliveries into reports, and measures how fast its matches finish."""

    def __init__(self, send: SendReport) -> None:
        self.output = OutputTails()
        self.under_load = threading.Event()
        self._send = send
        self._began = time.perf_counter()
        self._finished_by: list[tuple[int, float]] = []

    def deliver(self, delivery: Delivery) -> Forfeits:
        return self._send(self._report(delivery))

    def result(self, last: Delivery, tables: int) -> TaskResult:
        """Return the result of a block of this many tables.

        If the block was cut short, it may have spent most of its time waiting for one slow bot. Its
        speed is then taken from the first half of the matches that finished.
        """
        report = self._report(last)
        matches, seconds = self._finished_by[-1]
        if matches < tables:
            matches, seconds = next(each for each in self._finished_by if 2 * each[0] >= matches)
        return TaskResult(report, matches, seconds)

    def _report(self, delivery: Delivery) -> Report:
        matches = len(delivery.rows) + (self._finished_by[-1][0] if self._finished_by else 0)
        self._finished_by.append((matches, time.perf_counter() - self._began))
        rows = list(map(tuple, delivery.rows))
        return Report(
            rows, delivery._replace(rows=[]), self.output.take(), self.under_load.is_set()
        )


def forget_payload(payload_id: str) -> None:
    """Remove a league's secret and files from a worker that outlives it."""
    with _opening:
        if opened := _opened.pop(payload_id, None):
            opened[1].cleanup()
