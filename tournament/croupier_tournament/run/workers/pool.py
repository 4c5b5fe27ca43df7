"""Playing blocks on worker processes of this machine."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial

from croupier.console import logs
from croupier.errors import InputError
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.processes import ExecutorFactory, open_processes
from croupier_tournament.run.workers.task import Task, TaskResult, run_task

_TRIES = 3


class Pool:
    """A pool of worker processes, which replaces one that dies and plays its block again.

    Each worker has its own ProcessPoolExecutor, because the death of any process breaks its whole
    executor.
    """

    def __init__(self, payload: Payload, size: int, processes: ExecutorFactory) -> None:
        self.size = size
        self._payload = payload
        self._processes = processes
        self._executors = [processes.executor(1) for _ in range(size)]
        self._pending: list[list[Future[TaskResult]]] = [[] for _ in range(size)]

    def submit(self, task: Task) -> Callable[[], TaskResult]:
        """Hand out a block, and return the function that waits for it."""
        self._pending = [[each for each in own if not each.done()] for own in self._pending]
        worker = min(range(self.size), key=lambda at: len(self._pending[at]))
        return partial(self._result, worker, task, self._submit_to(worker, task))

    def _submit_to(self, worker: int, task: Task) -> Future[TaskResult]:
        try:
            future = self._executors[worker].submit(run_task, self._payload, task)
        except BrokenProcessPool:
            self._executors[worker].shutdown()
            self._executors[worker] = self._processes.executor(1)
            return self._submit_to(worker, task)
        self._pending[worker].append(future)
        return future

    def _result(self, worker: int, task: Task, future: Future[TaskResult]) -> TaskResult:
        first = int(task.block[0].numbers[0])
        for _ in range(_TRIES - 1):
            with suppress(BrokenProcessPool):
                return future.result()
            logs.get_logger().warning("a worker died; its block is played again", match=first)
            future = self._submit_to(worker, task)
        try:
            return future.result()
        except BrokenProcessPool:
            raise InputError(
                f"the block from match {first} killed {_TRIES} workers;"
                " look for an in-process bot or a plugin that crashes or takes too much memory"
            ) from None


@contextmanager
def open_pool(payload: Payload, size: int) -> Iterator[Pool]:
    """Yield a pool of `size` workers, which are stopped when the body ends."""
    with open_processes() as processes:
        yield Pool(payload, size, processes)
