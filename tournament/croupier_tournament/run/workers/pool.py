"""Playing blocks on worker processes of this machine."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial

from croupier.console import logs
from croupier.errors import InputError
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.processes import Processes, open_processes
from croupier_tournament.run.workers.task import Task, TaskResult, run_task

_TRIES = 3


class Pool:
    """Each worker has an executor to itself, because an executor dies whole with any process."""

    def __init__(self, payload: Payload, size: int, processes: Processes) -> None:
        self.size = size
        self._payload = payload
        self._processes = processes
        self._executors = [processes.executor(1) for _ in range(size)]
        self._handed: list[list[Future[TaskResult]]] = [[] for _ in range(size)]

    def submit(self, task: Task) -> Callable[[], TaskResult]:
        """Hand out a block, and return the function that waits for it."""
        self._handed = [[each for each in own if not each.done()] for own in self._handed]
        worker = min(range(self.size), key=lambda at: len(self._handed[at]))
        return partial(self._result, worker, task, self._hand(worker, task))

    def _hand(self, worker: int, task: Task) -> Future[TaskResult]:
        try:
            future = self._executors[worker].submit(run_task, self._payload, task)
        except BrokenProcessPool:
            self._executors[worker].shutdown()
            self._executors[worker] = self._processes.executor(1)
            return self._hand(worker, task)
        self._handed[worker].append(future)
        return future

    def _result(self, worker: int, task: Task, future: Future[TaskResult]) -> TaskResult:
        first = int(task.block[0].numbers[0])
        for _ in range(_TRIES - 1):
            with suppress(BrokenProcessPool):
                return future.result()
            logs.get_logger().warning("a worker died; its block is played again", match=first)
            future = self._hand(worker, task)
        try:
            return future.result()
        except BrokenProcessPool:
            raise InputError(
                f"the block from match {first} killed {_TRIES} workers;"
                " look for a trusted bot or a plugin that crashes or takes too much memory"
            ) from None


@contextmanager
def open_pool(payload: Payload, size: int) -> Iterator[Pool]:
    """Make a pool whose workers last as long as the body."""
    with open_processes() as processes:
        yield Pool(payload, size, processes)
