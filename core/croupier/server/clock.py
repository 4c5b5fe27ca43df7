"""A time limit that does not run while the host is stalled, or a bot waits for a core."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from croupier.launch.load import LoadDiscount


class Clock:
    """Measures a bot's time in short ticks, and leaves out delays that the host may have caused.

    Two kinds of time are discounted. A tick that fires late means that the host was stopped or
    busy, and may not have sent the turn or read the answer. CPU time that the host's thread used
    may have been taken from the bot's core. Even so, each tick counts for at least a quarter of its
    length, so that a bot that hangs still times out in the end.

    A launched bot, whose process is `pid`, also gets a LoadDiscount on what remains. That reads
    /proc only at ticks, so a quick answer costs nothing more.
    """

    def __init__(self, seconds: float, timeout: asyncio.Timeout, pid: int | None) -> None:
        self._tick = min(seconds / 10, 0.05)
        self._allowed = seconds + self._tick  # The extra tick allows for network latency.
        self._timeout = timeout
        self._pid = pid
        self._loop = asyncio.get_running_loop()
        self.reset()
        self._timer = self._loop.call_later(self._tick, self._on_tick)

    def reset(self) -> None:
        """Restart the count from zero."""
        self._counted = self._used = 0.0
        self._load: LoadDiscount | None = None
        self._last_tick_at, self._last_cpu_time = self._loop.time(), time.thread_time()

    def used(self) -> float:
        """Return the seconds that have been charged to the bot since the last reset."""
        return self._used + min(self._loop.time() - self._last_tick_at, self._tick)

    def stop(self) -> None:
        """Stop the clock permanently."""
        self._timer.cancel()

    def _on_tick(self) -> None:
        now, cpu_time = self._loop.time(), time.thread_time()
        elapsed, cpu_used = now - self._last_tick_at, cpu_time - self._last_cpu_time
        self._last_tick_at, self._last_cpu_time = now, cpu_time
        is_late = elapsed > 2 * self._tick + 0.002
        self._counted += max(0 if is_late else elapsed - cpu_used, min(elapsed, self._tick / 4))
        self._used = self._counted - self._lost_to_load()
        if self._used > self._allowed:
            self._timeout.reschedule(now)
        else:
            self._timer = self._loop.call_later(self._tick, self._on_tick)

    def _lost_to_load(self) -> float:
        if self._pid is None or self._counted < self._tick / 4:  # The last answer was just now.
            return 0
        self._load = self._load or LoadDiscount(self._pid, self._allowed)
        return self._load.update(self._counted)


@asynccontextmanager
async def time_limit(seconds: float, pid: int | None = None) -> AsyncIterator[Clock]:
    """Raise TimeoutError in the body once the Clock has counted `seconds` since its last reset."""
    async with asyncio.timeout(None) as timeout:
        clock = Clock(seconds, timeout, pid)
        try:
            yield clock
        finally:
            clock.stop()
