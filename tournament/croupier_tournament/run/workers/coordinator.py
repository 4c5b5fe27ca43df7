"""Handing blocks to workers, and recording what they report."""

import math
from collections.abc import Iterator
from itertools import takewhile
from typing import Protocol

from croupier.launch.load import warn_of_heavy_load
from croupier_tournament.run.block_queue import BLOCK_MATCHES, BlockQueue
from croupier_tournament.run.recorder import Recorder
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.workers.share import Share
from croupier_tournament.run.workers.task import Report, SendReport, Task, TaskResult


class Workers(Protocol):
    """A local pool or a Dask cluster."""

    @property
    def size(self) -> int:
        """How many blocks can be played at once."""

    def submit(self, task: Task) -> None:
        """Hand out a block."""

    def wait(self, record: SendReport) -> Iterator[tuple[Task, TaskResult]]:
        """Wait a moment, pass the reports that have come to `record`, and yield finished blocks."""


class BlockSizer:
    """Adapts the size of blocks so that each takes about `seconds` to play.

    A block should be long enough to repay its overhead, and short enough that losing it costs
    little.
    """

    def __init__(self, seconds: float, size: int) -> None:
        self.size = size
        self.limit = 2 * seconds
        """The seconds after which a block that proves too large begins no more tables."""
        self._seconds = seconds

    def note(self, matches: int, seconds: float) -> None:
        """Adjust the size, given how long a block of `matches` took."""
        target_size = matches * min(self._seconds / max(seconds, 1e-6), 8)
        if target_size > self.size or seconds > self._seconds:
            self.size = max(min(round(target_size), BLOCK_MATCHES), 1)


class Coordinator:
    """Keeps workers supplied with blocks, and records their results as they arrive."""

    def __init__(self, recorder: Recorder, workers: Workers, share: Share) -> None:
        self._recorder = recorder
        self._workers = workers
        self._share = share

    def play(self, queue: BlockQueue, sizer: BlockSizer) -> None:
        """Play every block in the queue, or as many as its deadline allows."""
        pending = 0
        while (pending or queue.has_more()) and not queue.deadline.is_over:
            workers = self._workers.size
            # Each worker has one block to play and one queued, so that it is never idle.
            while pending < 2 * workers and queue.has_more():
                size = min(sizer.size, math.ceil(self._recorder.backlog.owed / (2 * workers)))
                parts = takewhile(bool, queue.block(max(size, 1)))
                if block := list(filter(None, parts)):
                    forfeits, share = self._recorder.forfeits, self._share
                    self._workers.submit(
                        Task(block, queue.generation, forfeits, share, sizer.limit)
                    )
                    pending += 1
            for task, result in self._workers.wait(self._record):
                pending -= 1
                self._record(result.report)
                sizer.note(result.tables, result.seconds)
                queue.end_block(task.block, result.held_up_by)

    def _record(self, report: Report) -> Forfeits:
        for bot, output in report.output.items():
            self._recorder.logs.add(bot, output)
        if report.is_under_load:
            warn_of_heavy_load()
        return self._recorder.record(report.delivery)
