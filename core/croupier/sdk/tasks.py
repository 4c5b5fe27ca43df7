"""Running a bot's coroutines side by side, for a caller that is not async itself."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


class Tasks:
    """One event loop for the life of the bot, so that it can keep connections between turns."""

    def __init__(self, most_at_once: int) -> None:
        self._loop = asyncio.new_event_loop()
        self._places = asyncio.Semaphore(most_at_once)

    def as_completed(self, jobs: Sequence[Callable[[], Awaitable[T]]]) -> Iterator[T]:
        """Yield each job's result as it comes. Closing the iterator cancels the rest."""
        pending = {self._loop.create_task(self._run(job)) for job in jobs}
        try:
            while pending:
                first = asyncio.wait(pending, return_when=asyncio.FIRST_COMPLETED)
                done, pending = self._loop.run_until_complete(first)
                yield from (task.result() for task in done)
        finally:
            for task in pending:
                task.cancel()

    async def _run(self, job: Callable[[], Awaitable[T]]) -> T:
        async with self._places:
            return await job()
