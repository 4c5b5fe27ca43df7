"""Handing blocks to workers, and storing the same results that a single worker would give."""

import math
from collections import deque
from collections.abc import Callable
from typing import Protocol

import numpy as np

from croupier_tournament.run.block_queue import BLOCK_MATCHES, BlockQueue
from croupier_tournament.run.recorder import Recorder
from croupier_tournament.run.workers.task import Task, TaskResult
from croupier_tournament.store.rows import MatchRow, make_row
from croupier_tournament.store.unplayed import UnplayedTables, select_tables


class Workers(Protocol):
    """A local pool or a Dask cluster. `submit` returns a function that waits for the result."""

    @property
    def size(self) -> int: ...

    def submit(self, task: Task) -> Callable[[], TaskResult]: ...


class BlockSizer:
    """Adapts the size of blocks so that each takes about `seconds` to play.

    A block should be long enough to repay its overhead, and short enough that losing it costs
    little.
    """

    def __init__(self, seconds: float, size: int) -> None:
        self.size = size
        self._seconds = seconds

    def note(self, matches: int, seconds: float) -> None:
        """Adjust the size, given how long a block of `matches` took."""
        target_size = matches * min(self._seconds / max(seconds, 1e-6), 8)
        if target_size > self.size or seconds > self._seconds:
            self.size = max(min(round(target_size), BLOCK_MATCHES), 1)


class Coordinator:
    """Submits blocks to workers, and records their results in the order of the schedule."""

    def __init__(self, recorder: Recorder, workers: Workers, cores: int, processes: int) -> None:
        """`cores` and `processes` are what each worker may use."""
        self._recorder = recorder
        self._workers = workers
        self._cores = cores
        self._processes = processes

    def play(self, queue: BlockQueue, sizer: BlockSizer) -> None:
        """Play every block in the queue."""
        pending: deque[tuple[list[UnplayedTables], Callable[[], TaskResult]]] = deque()
        while pending or queue.has_more():
            workers = self._workers.size
            # Each worker has one block to play and one queued, so that it is never idle.
            while len(pending) < 2 * workers and queue.has_more():
                share = math.ceil((self._recorder.total - self._recorder.played) / (2 * workers))
                if block := list(queue.block(min(sizer.size, share), self._processes)):
                    pending.append((block, self._submit(block)))
            if pending:
                block, wait = pending.popleft()
                result = wait()
                sizer.note(len(result.rows), result.seconds)
                self._record(block, self._unpack(result))

    def _submit(self, block: list[UnplayedTables]) -> Callable[[], TaskResult]:
        suspended = frozenset(self._recorder.suspensions.suspended)
        return self._workers.submit(Task(block, suspended, self._cores))

    def _unpack(self, result: TaskResult) -> list[MatchRow]:
        """Record a result's bot activity and output, and return its rows."""
        self._recorder.record_activity(result.activity)
        for bot, output in result.output.items():
            self._recorder.logs.add(bot, output)
        return list(map(make_row, result.rows))

    def _record(self, block: list[UnplayedTables], rows: list[MatchRow]) -> None:
        """Record a block's rows, and play again any that disagree with the suspensions.

        A worker knows only of the suspensions made before its block was submitted, and within it.
        """
        suspensions = self._recorder.suspensions
        while rows:
            valid = suspensions.follow(rows)
            self._recorder.record(rows[:valid])
            if rows := rows[valid:]:
                stale = [row.id for row in rows if not suspensions.agree_with(row)]
                to_redo = [select_tables(each, np.isin(each.numbers, stale)) for each in block]
                result = self._submit([each for each in to_redo if len(each.numbers)])()
                redone = {row.id: row for row in self._unpack(result)}
                rows = [redone.get(row.id, row) for row in rows]
