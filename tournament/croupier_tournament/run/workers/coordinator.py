"""Handing blocks to workers, and storing what comes back as if one worker had played it all."""

import math
from collections import deque
from collections.abc import Callable
from typing import Protocol

import numpy as np

from croupier_tournament.run.block_queue import BLOCK_MATCHES, BlockQueue
from croupier_tournament.run.recorder import Recorder
from croupier_tournament.run.workers.task import Task, TaskResult
from croupier_tournament.store.rows import MatchRow, as_row
from croupier_tournament.store.unplayed import UnplayedTables, select_tables


class Workers(Protocol):
    """A pool or a cluster."""

    @property
    def size(self) -> int: ...

    def submit(self, task: Task) -> Callable[[], TaskResult]: ...


class BlockSizer:
    """Sizes blocks to take a given time: long enough to be worth it, and short enough to lose."""

    def __init__(self, seconds: float, size: int) -> None:
        self.size = size
        self._seconds = seconds

    def note(self, matches: int, seconds: float) -> None:
        """Learn from a block that has been played."""
        fitting = matches * min(self._seconds / max(seconds, 1e-6), 8)
        if fitting > self.size or seconds > self._seconds:
            self.size = max(min(round(fitting), BLOCK_MATCHES), 1)


class Coordinator:
    """Takes blocks back in the order of the schedule."""

    def __init__(self, recorder: Recorder, workers: Workers, cores: int, processes: int) -> None:
        """`cores` and `processes` are what each worker may use."""
        self._recorder = recorder
        self._workers = workers
        self._cores = cores
        self._processes = processes

    def play(self, queue: BlockQueue, sizer: BlockSizer) -> None:
        """Play all that the cutter gives."""
        out: deque[tuple[list[UnplayedTables], Callable[[], TaskResult]]] = deque()
        while out or queue.has_more():
            workers = self._workers.size
            # One block to play and one to follow, so that no worker waits for us.
            while len(out) < 2 * workers and queue.has_more():
                share = math.ceil((self._recorder.total - self._recorder.played) / (2 * workers))
                if block := list(queue.block(min(sizer.size, share), self._processes)):
                    out.append((block, self._submit(block)))
            if out:
                block, wait = out.popleft()
                done = wait()
                sizer.note(len(done.rows), done.seconds)
                self._keep(block, self._rows(done))

    def _submit(self, block: list[UnplayedTables]) -> Callable[[], TaskResult]:
        suspended = frozenset(self._recorder.suspensions.suspended)
        return self._workers.submit(Task(block, suspended, self._cores))

    def _rows(self, done: TaskResult) -> list[MatchRow]:
        self._recorder.record_activity(done.activity)
        for bot, output in done.output.items():
            self._recorder.logs.add(bot, output)
        return list(map(as_row, done.rows))

    def _keep(self, block: list[UnplayedTables], rows: list[MatchRow]) -> None:
        """A worker could not know who had been suspended meanwhile, so play those tables again."""
        suspensions = self._recorder.suspensions
        while rows:
            sound = suspensions.follow(rows)
            self._recorder.record(rows[:sound])
            if rows := rows[sound:]:
                stale = [row.id for row in rows if not suspensions.agree_with(row)]
                again = [select_tables(each, np.isin(each.numbers, stale)) for each in block]
                done = self._submit([each for each in again if len(each.numbers)])()
                forfeits = {row.id: row for row in self._rows(done)}
                rows = [forfeits.get(row.id, row) for row in rows]
