"""Worker processes that never outlive the one that started them."""

import gc
import multiprocessing
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from croupier.console import logs


class ExecutorFactory:
    """Makes process pool executors whose workers exit when `parent_pipe` is closed."""

    def __init__(self, parent_pipe: Connection, scratch: str) -> None:
        """The workers keep their temporary files in the folder `scratch`."""
        self.executors: list[ProcessPoolExecutor] = []
        self._parent_pipe = parent_pipe
        self.scratch = scratch

    def executor(self, size: int, prepare: Callable[[], None] | None = None) -> ProcessPoolExecutor:
        """Make an executor with `size` worker processes, each of which first calls `prepare`."""
        setup = (self._parent_pipe, self.scratch, logs.settings(), prepare)
        # Workers are spawned, because forking is unsafe while gRPC has threads running.
        spawn = multiprocessing.get_context("spawn")
        self.executors.append(ProcessPoolExecutor(size, spawn, _initialise_worker, setup))
        return self.executors[-1]


@contextmanager
def open_processes() -> Iterator[ExecutorFactory]:
    """Yield a factory whose workers exit when the body ends, or if this process is killed.

    Each worker watches a pipe whose only write end is in this process. Their temporary files are
    removed in either case.
    """
    read_end, write_end = multiprocessing.Pipe(duplex=False)
    processes = ExecutorFactory(read_end, scratch := tempfile.mkdtemp(prefix="croupier-"))
    try:
        yield processes
    finally:
        write_end.close()
        for executor in processes.executors:
            executor.shutdown(cancel_futures=True)
        read_end.close()
        shutil.rmtree(scratch, ignore_errors=True)


def _initialise_worker(
    parent_pipe: Connection,
    scratch: str,
    log_settings: dict[str, bool],
    prepare: Callable[[], None] | None,
) -> None:
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the coordinator to deal with.
    threading.Thread(target=_exit_when_closed, args=[parent_pipe, scratch], daemon=True).start()
    os.dup2(2, 1)  # What an in-process bot prints must not mix with the results on stdout.
    gc.set_threshold(100_000)
    logs.configure(**log_settings)
    if prepare:
        prepare()


def _exit_when_closed(parent_pipe: Connection, scratch: str) -> None:
    with suppress(EOFError, OSError):
        parent_pipe.recv()
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)
