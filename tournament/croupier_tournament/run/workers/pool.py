"""Playing blocks on worker processes of this machine."""

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import NamedTuple

from croupier.bots.entrant import OutputSink
from croupier.console import logs
from croupier.errors import InputError
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.processes import ExecutorFactory, open_processes
from croupier_tournament.run.workers.task import (
    Report,
    SendReport,
    Task,
    TaskResult,
    run_task,
    stop_kept_bots,
)

_TRIES = 3
_POLL_SECONDS = 0.01

_coordinator: Connection  # In a worker process, its end of the pipe for reports.


class _Job(NamedTuple):
    task: Task
    future: Future[TaskResult]
    tries: int


class _Worker:
    """One process, its unfinished jobs, and the pipe on which it reports while it plays.

    It has a ProcessPoolExecutor of its own, because the death of any process breaks its executor.
    """

    def __init__(self, payload: Payload, processes: ExecutorFactory) -> None:
        self.jobs: list[_Job] = []
        self.pipe, self._their_end = multiprocessing.Pipe()
        self._payload = payload
        self._executor = processes.executor(1, partial(_connect, self._their_end))

    @property
    def has_played(self) -> bool:
        return self._their_end.closed

    def submit(self, task: Task, tries: int = 1) -> None:
        try:
            future = self._executor.submit(run_task, self._payload, task, _send)
        except BrokenProcessPool as error:
            (future := Future()).set_exception(error)
        self.jobs.append(_Job(task, future, tries))
        # The process has started, and must hold the only copy, or its death would not end the pipe.
        self._their_end.close()

    def stop_bots(self) -> Future[dict[str, bytes]]:
        return self._executor.submit(stop_kept_bots)

    def answer_report(self, record: SendReport) -> None:
        try:
            report = self.pipe.recv()
        except (EOFError, OSError):  # The process has died, and its jobs are about to fail.
            return
        forfeits = record(report)
        with suppress(OSError):
            self.pipe.send(forfeits)


class Pool:
    """A pool of worker processes, which replaces one that dies and plays its blocks again."""

    def __init__(self, payload: Payload, size: int, processes: ExecutorFactory) -> None:
        self.size = size
        self._new_worker = partial(_Worker, payload, processes)
        self._workers = [self._new_worker() for _ in range(size)]

    def submit(self, task: Task) -> None:
        min(self._workers, key=lambda worker: len(worker.jobs)).submit(task)

    def wait(self, record: SendReport) -> Iterator[tuple[Task, TaskResult]]:
        ready = wait([worker.pipe for worker in self._workers if worker.jobs], _POLL_SECONDS)
        for at, worker in enumerate(self._workers):
            if worker.pipe in ready:
                worker.answer_report(record)
            while worker.jobs and (job := worker.jobs[0]).future.done():
                if isinstance(job.future.exception(), BrokenProcessPool):
                    self._workers[at] = self._replacement(worker)
                    break
                del worker.jobs[0]
                yield job.task, job.future.result()

    def stop_bots(self, output: OutputSink) -> None:
        """Give the idle workers' bots a moment to exit, and pass on the last that they print."""
        with suppress(BrokenProcessPool):
            idle = [worker for worker in self._workers if worker.has_played and not worker.jobs]
            for future in [worker.stop_bots() for worker in idle]:
                for bot, printed in future.result().items():
                    output(bot, printed)

    def _replacement(self, dead: _Worker) -> _Worker:
        """Return a new worker with a dead one's jobs, the first of which may have killed it."""
        (suspect, _, tries), *others = dead.jobs
        first = int(suspect.block[0].numbers[0])
        if tries == _TRIES:
            raise InputError(
                f"the block from match {first} killed {_TRIES} workers;"
                " look for an in-process bot or a plugin that crashes or takes too much memory"
            )
        logs.get_logger().warning("a worker died; its block is played again", match=first)
        dead.pipe.close()
        worker = self._new_worker()
        worker.submit(suspect, tries + 1)
        for job in others:
            worker.submit(job.task, job.tries)
        return worker


def _connect(coordinator: Connection) -> None:
    global _coordinator
    _coordinator = coordinator


def _send(report: Report) -> Forfeits:
    _coordinator.send(report)
    forfeits: Forfeits = _coordinator.recv()
    return forfeits


@contextmanager
def open_pool(payload: Payload, size: int) -> Iterator[Pool]:
    """Yield a pool of `size` workers, which are stopped when the body ends."""
    with open_processes() as processes:
        yield Pool(payload, size, processes)
