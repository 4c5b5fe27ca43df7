"""Worker processes on this machine."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection

from croupier import logs
from croupier.errors import InputError
from croupier_tournament.workers.parcel import Parcel
from croupier_tournament.workers.task import Done, Task, perform

_TRIES = 3


class Pool:
    """Each worker has an executor to itself, because an executor dies whole with any process."""

    def __init__(self, parcel: Parcel, size: int, lifeline: Connection) -> None:
        self.size = size
        self._parcel = parcel
        self._lifeline = lifeline
        self._executors = [self._new_executor() for _ in range(size)]
        self._handed: list[list[Future[Done]]] = [[] for _ in range(size)]

    def submit(self, task: Task) -> Callable[[], Done]:
        """Hand out a block, and return the function that waits for it."""
        self._handed = [[each for each in own if not each.done()] for own in self._handed]
        worker = min(range(self.size), key=lambda at: len(self._handed[at]))
        return partial(self._result, worker, task, self._hand(worker, task))

    def shut_down(self) -> None:
        """Wait for the workers to go."""
        for executor in self._executors:
            executor.shutdown(cancel_futures=True)

    def _hand(self, worker: int, task: Task) -> Future[Done]:
        try:
            future = self._executors[worker].submit(perform, self._parcel, task)
        except BrokenProcessPool:
            self._executors[worker].shutdown()
            self._executors[worker] = self._new_executor()
            return self._hand(worker, task)
        self._handed[worker].append(future)
        return future

    def _result(self, worker: int, task: Task, future: Future[Done]) -> Done:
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

    def _new_executor(self) -> ProcessPoolExecutor:
        # Not fork, which is unsafe beside gRPC's threads.
        spawn = multiprocessing.get_context("spawn")
        return ProcessPoolExecutor(1, spawn, _prepare, (self._lifeline, logs.settings()))


@contextmanager
def open_pool(parcel: Parcel, size: int) -> Iterator[Pool]:
    """Make a pool whose workers last as long as the body, even if this process is killed."""
    theirs, ours = multiprocessing.Pipe(duplex=False)
    pool = Pool(parcel, size, theirs)
    try:
        yield pool
    finally:
        ours.close()
        pool.shut_down()
        theirs.close()


def _prepare(lifeline: Connection, log_settings: dict[str, bool]) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the coordinator to deal with.
    threading.Thread(target=_exit_when_cut, args=[lifeline], daemon=True).start()
    os.dup2(2, 1)  # What a trusted bot prints must not end up among the results.
    gc.set_threshold(100_000)
    logs.configure(**log_settings)


def _exit_when_cut(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)
