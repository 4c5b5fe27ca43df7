"""Running builds side by side, with the messages and the time limits that they would have alone."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue

from croupier.launch.build import BuildMonitor

_POLL_SECONDS = 0.2  # On Windows, Ctrl-C cannot interrupt a wait that has no timeout.


class CrowdedError(Exception):
    """A build ran out of time while others ran beside it, so they may be to blame."""


class PooledBuild(BuildMonitor):
    """One build in a pool. Its messages are held back until `wait` is called."""

    def __init__(self, running: set["PooledBuild"], stopping: threading.Event) -> None:
        self._running, self._stopping = running, stopping
        self._was_crowded = False
        self._messages: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def start(self, executor: ThreadPoolExecutor, work: Callable[[BuildMonitor], None]) -> None:
        """Have one of the executor's threads call `work`."""
        self._future: Future[None] = executor.submit(copy_context().run, self._run, work)

    def wait(self) -> None:
        """Log the build's messages until it ends. Raise whatever it raised."""
        while True:
            with suppress(Empty):
                if (message := self._messages.get(timeout=_POLL_SECONDS)) is None:
                    return self._future.result()
                message()

    def log(self, level: int, event: str, **values: str) -> None:
        self._messages.put(partial(super().log, level, event, **values))

    def tick(self) -> None:
        if self._stopping.is_set():
            raise CancelledError
        self._running.add(self)
        if len(running := self._running.copy()) > 1:
            for build in running:
                build._was_crowded = True

    def timed_out(self) -> None:
        if self._was_crowded:
            raise CrowdedError

    def _run(self, work: Callable[[BuildMonitor], None]) -> None:
        try:
            work(self)
        finally:
            self._running.discard(self)
            self._messages.put(None)


@contextmanager
def build_pool(size: int) -> Iterator[Callable[[Callable[[BuildMonitor], None]], PooledBuild]]:
    """Yield a function that queues a build. Up to `size` builds run at once.

    When the body ends, as it does on Ctrl-C, unfinished builds are stopped and their processes end.
    """
    executor, stopping = ThreadPoolExecutor(size, "build"), threading.Event()
    running: set[PooledBuild] = set()

    def submit(work: Callable[[BuildMonitor], None]) -> PooledBuild:
        (build := PooledBuild(running, stopping)).start(executor, work)
        return build

    try:
        yield submit
    finally:
        stopping.set()
        executor.shutdown(cancel_futures=True)
