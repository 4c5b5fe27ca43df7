"""A time limit that does not run while the host is stalled."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Clock:
    """Counts time in short ticks, and leaves out what may be the host's doing.

    A late tick means that the host was stopped or busy, and may not have sent the turn or read the
    answer. Time in which the host computed may have been taken from the bot's core. Either costs
    the bot only a little, which is enough to catch a hang in the end.
    """

    def __init__(self, seconds: float, timeout: asyncio.Timeout) -> None:
        self._tick = min(seconds / 10, 0.05)
        self._allowed = seconds + self._tick  # The extra tick is for the messages' travel.
        self._timeout = timeout
        self._loop = asyncio.get_running_loop()
        self.reset()
        self._next = self._loop.call_later(self._tick, self._count)

    def reset(self) -> None:
        """Start the limit afresh."""
        self._used = 0.0
        self._counted_to, self._computed_to = self._loop.time(), time.thread_time()

    def used(self) -> float:
        """Return the time that has counted since the last reset."""
        return self._used + min(self._loop.time() - self._counted_to, self._tick)

    def stop(self) -> None:
        """Stop for good."""
        self._next.cancel()

    def _count(self) -> None:
        now, computed = self._loop.time(), time.thread_time()
        passed, working = now - self._counted_to, computed - self._computed_to
        self._counted_to, self._computed_to = now, computed
        is_late = passed > 2 * self._tick + 0.002
        self._used += max(0 if is_late else passed - working, min(passed, self._tick / 4))
        if self._used > self._allowed:
            self._timeout.reschedule(now)
        else:
            self._next = self._loop.call_later(self._tick, self._count)


@asynccontextmanager
async def time_limit(seconds: float) -> AsyncIterator[Clock]:
    """Raise TimeoutError in the body once a fair `seconds` have passed since the last reset."""
    async with asyncio.timeout(None) as timeout:
        clock = Clock(seconds, timeout)
        try:
            yield clock
        finally:
            clock.stop()
