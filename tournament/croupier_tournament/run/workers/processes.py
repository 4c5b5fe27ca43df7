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


class Processes:
    """Makes executors."""

    def __init__(self, lifeline: Connection) -> None:
        self.executors: list[ProcessPoolExecutor] = []
        self._lifeline = lifeline

    def executor(self, size: int) -> ProcessPoolExecutor:
        """Make one with that many processes."""
        # Not fork, which is unsafe beside gRPC's threads.
        spawn, setup = multiprocessing.get_context("spawn"), (self._lifeline, logs.settings())
        self.executors.append(ProcessPoolExecutor(size, spawn, _prepare, setup))
        return self.executors[-1]


@contextmanager
def open_processes() -> Iterator[Processes]:
    """The workers last as long as the body, even if this process is killed."""
    theirs, ours = multiprocessing.Pipe(duplex=False)
    processes = Processes(theirs)
    try:
        yield processes
    finally:
        ours.close()
        for executor in processes.executors:
            executor.shutdown(cancel_futures=True)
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
