"""A time limit that does not run while the host is stalled."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Clock:
    """Counts time in short ticks, and distrusts any tick that comes late.

    A late tick means that the host was stopped or busy, and may not have sent the turn or read the
    answer. So that stretch costs the bot next to nothing.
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
        self._counted_to = self._loop.time()

    def stop(self) -> None:
        """Stop for good."""
        self._next.cancel()

    def _count(self) -> None:
        now = self._loop.time()
        passed, self._counted_to = now - self._counted_to, now
        self._used += passed if passed < 2 * self._tick + 0.002 else self._tick / 4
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
