"""Leaving out of a time limit the time for which other work has kept a bot from a core."""

import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache

from croupier.console.logs import get_logger
from croupier.launch.usage import ThreadUsage, Usage, read_usage

MAX_STRETCH = 20
"""The most that load can multiply a limit by, so that a bot that never gets a core times out."""

# The share of the host's time that reading one bot's usage may take, however many threads it has.
_READING_SHARE = 0.02
# The kernel updates a running thread's CPU time at least this often.
_KERNEL_TICK_SECONDS = 0.01


@cache
def warn_of_heavy_load() -> None:
    """Log a warning, the first time that this is called in a process."""
    get_logger().warning(
        "the machine is under heavy load; bots are not charged for waiting for a core, but one"
        " that watches the time gets less done, so stop other work if you can"
    )


on_heavy_load: ContextVar[Callable[[], None]] = ContextVar(
    "on_heavy_load", default=warn_of_heavy_load
)
"""What to call under heavy load. A worker sets this, to leave the warning to its coordinator."""


class LoadDiscount:
    """Works out how much of the time on a clock a process has lost to other work on the machine.

    The process and its descendants are charged for their CPU time and for the time that they are
    all asleep. The rest is the discount. So they gain nothing by crowding each other, because
    while one waits, the CPU time of another is charged.
    """

    def __init__(self, pid: int, limit: float) -> None:
        self._pid = pid
        self._limit = limit
        self._usage: Usage | None = None
        self._counted = self._charged = self._discount = self._next_reading_at = 0.0

    def update(self, counted: float) -> float:
        """Given the seconds that the clock has counted in all, return how many to leave out.

        Call this often. The time before the first call is charged in full, and so is all of the
        time on a system that has no `schedstat`.
        """
        if time.monotonic() >= self._next_reading_at or counted - self._discount > self._limit:
            self._charge(counted - self._counted)
            self._counted = counted
            used = min(max(self._charged, counted / MAX_STRETCH), counted)
            self._discount = counted - used
            if self._discount > max(self._limit, 2 * used):
                on_heavy_load.get()()
        return self._discount

    def _charge(self, seconds: float) -> None:
        """Charge for the time since the last reading, of which the clock has counted `seconds`."""
        began = time.thread_time()
        before, after = self._usage, read_usage(self._pid)
        self._next_reading_at = time.monotonic() + (time.thread_time() - began) / _READING_SHARE
        self._usage = after
        if before is None or after is None:
            self._charged += seconds
        else:
            self._charged += _busy(before, after) + min(_asleep(before, after), seconds)


def _busy(before: Usage, after: Usage) -> float:
    """Return the CPU time used between two readings, up to what one core could have given."""
    elapsed = after.read_at - before.read_at
    return min(max(after.cpu_seconds - before.cpu_seconds, 0), elapsed + _KERNEL_TICK_SECONDS)


def _asleep(before: Usage, after: Usage) -> float:
    """Estimate for how long, between two readings, no thread had a core or wanted one."""
    # A runnable thread may be in a wait that the kernel has not yet added to its total.
    if any(thread.is_runnable for thread in after.threads.values()):
        return 0
    busy, waited = _busy(before, after), 0.0
    for id, thread in after.threads.items():
        earlier = before.threads.get(id, ThreadUsage())
        # A thread may have been waiting for the others, for as long as they ran.
        others_ran = max(busy - (thread.cpu_seconds - earlier.cpu_seconds), 0)
        waited += max(thread.waited_seconds - earlier.waited_seconds - others_ran, 0)
    return max(after.read_at - before.read_at - busy - waited, 0)
