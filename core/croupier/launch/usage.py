"""Reading from Linux's /proc how a process and its descendants have used the processor."""

import os
import time
from contextlib import suppress
from typing import NamedTuple

from croupier.system import IS_LINUX, clock_ticks_to_seconds, process_cpu_seconds

# Positions in a `stat` file, counted from the field after the command's name. See proc(5).
_STATE, _REAPED_CPU = 0, slice(13, 15)


class ThreadUsage(NamedTuple):
    """A thread's totals since it started."""

    cpu_seconds: float = 0.0
    waited_seconds: float = 0.0
    """Time spent waiting for a core. The kernel adds each wait only when it is over."""
    is_runnable: bool = False
    """Whether the thread is on a core or waiting for one, as opposed to asleep."""


class Usage(NamedTuple):
    """The totals of a process and its descendants at one moment."""

    read_at: float
    cpu_seconds: float
    """This includes the threads that have ended, and the processes that have been reaped."""
    threads: dict[int, ThreadUsage]


def read_usage(root: int) -> Usage | None:
    """Read the usage of a process and its descendants. None if it is gone or has no `schedstat`."""
    if not IS_LINUX:
        return None
    cpu_seconds, threads, pids = 0.0, {}, [root]
    for pid in pids:
        with suppress(OSError):  # A process or a thread may end at any moment.
            reaped_ticks = sum(map(int, _read_stat(f"/proc/{pid}")[_REAPED_CPU]))
            cpu_seconds += process_cpu_seconds(pid) + clock_ticks_to_seconds(reaped_ticks)
            for id in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                with suppress(OSError):
                    threads[int(id)] = _read_thread(folder := f"/proc/{pid}/task/{id}")
                    pids += map(int, _read(f"{folder}/children").split())
    return Usage(time.monotonic(), cpu_seconds, threads) if threads else None


def _read_thread(folder: str) -> ThreadUsage:
    # The state is read first, so that a wait that ends between the two readings is not missed.
    is_runnable = _read_stat(folder)[_STATE] == b"R"
    cpu_ns, waited_ns, _ = _read(f"{folder}/schedstat").split()
    return ThreadUsage(int(cpu_ns) / 1e9, int(waited_ns) / 1e9, is_runnable)


def _read_stat(folder: str) -> list[bytes]:
    # The command's name is in brackets, and may itself hold brackets and spaces.
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()
