"""Worker processes that never outlive the one that started them."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from croupier.console import logs


class ExecutorFactory:
    """Makes process pool executors whose workers exit when `parent_pipe` is closed."""

    def __init__(self, parent_pipe: Connection) -> None:
        self.executors: list[ProcessPoolExecutor] = []
        self._parent_pipe = parent_pipe

    def executor(self, size: int) -> ProcessPoolExecutor:
        """Make an executor with `size` worker processes."""
        # Workers are spawned, because forking is unsafe while gRPC has threads running.
        spawn, setup = multiprocessing.get_context("spawn"), (self._parent_pipe, logs.settings())
        self.executors.append(ProcessPoolExecutor(size, spawn, _initialise_worker, setup))
        return self.executors[-1]


@contextmanager
def open_processes() -> Iterator[ExecutorFactory]:
    """Yield a Processes whose workers exit when the body ends, or if this process is killed.

    Each worker watches a pipe whose only write end is in this process.
    """
    read_end, write_end = multiprocessing.Pipe(duplex=False)
    processes = ExecutorFactory(read_end)
    try:
        yield processes
    finally:
        write_end.close()
        for executor in processes.executors:
            executor.shutdown(cancel_futures=True)
        read_end.close()


def _initialise_worker(parent_pipe: Connection, log_settings: dict[str, bool]) -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the coordinator to deal with.
    threading.Thread(target=_exit_when_closed, args=[parent_pipe], daemon=True).start()
    os.dup2(2, 1)  # What an in-process bot prints must not mix with the results on stdout.
    gc.set_threshold(100_000)
    logs.configure(**log_settings)


def _exit_when_closed(parent_pipe: Connection) -> None:
    with suppress(EOFError, OSError):
        parent_pipe.recv()
    os._exit(1)
