"""Spreading out the starts and exits of launched bots, which take much processor time."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache


class Throttle:
    """A semaphore whose holders lose their places after a time, so a slow one holds up no other.

    Fifty bots that start or exit together would starve other programs, such as a season's site.
    """

    def __init__(self, places: int, usual_seconds: float) -> None:
        self._places = asyncio.Semaphore(places)
        self._usual_seconds = usual_seconds

    @asynccontextmanager
    async def place(self) -> AsyncIterator[None]:
        """Wait for a place, and hold it until the body ends or the usual time has passed."""
        await self._places.acquire()
        release_once = cache(self._places.release)
        timer = asyncio.get_running_loop().call_later(self._usual_seconds, release_once)
        try:
            yield
        finally:
            timer.cancel()
            release_once()
