"""Keeping Ctrl-C out of the code of asyncio and gRPC, where it would be lost or do damage.

Python raises KeyboardInterrupt in whatever code is running. A gRPC callback swallows it, and in
asyncio it can leave a task that never wakes. asyncio's own remedy is to cancel the main task, which
has no effect until the next `await`, and a bot in this process or a person at the terminal may keep
that waiting for ever. So an interrupt is raised at once in the main task's own code, and cancels
the main task anywhere else.
"""

import asyncio
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from functools import partial
from types import FrameType
from typing import Any, Self, TypeVar

T = TypeVar("T")

# asyncio keeps its tasks in a WeakSet, whose callbacks also swallow exceptions.
_FRAGILE_MODULES = ("asyncio.", "grpc.", "_weakrefset")


class InterruptGuard:
    """Guards one run of an event loop, and raises a deferred interrupt when that run is over."""

    def __init__(self) -> None:
        self._is_interrupted = False
        self._cancel_main_task: Callable[[], object] = lambda: None

    @contextmanager
    def guarding(self) -> Iterator[Self]:
        """Guard the loop that the body runs."""
        with ExitStack() as stack:
            stack.callback(current_guard.reset, current_guard.set(self))
            is_main_thread = threading.current_thread() is threading.main_thread()
            for number in (signal.SIGINT, signal.SIGTERM) if is_main_thread else ():
                if callable(handler := signal.getsignal(number)):
                    stack.callback(signal.signal, number, handler)
                    signal.signal(number, partial(self._on_signal, handler))
            try:
                yield self
            except asyncio.CancelledError:
                if not self._is_interrupted:
                    raise
        if self._is_interrupted:
            raise KeyboardInterrupt

    async def main(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine as the loop's main task."""
        task = asyncio.current_task()
        assert task is not None
        self._cancel_main_task = partial(task.get_loop().call_soon_threadsafe, task.cancel)
        with closing(coroutine):
            if self._is_interrupted:
                raise asyncio.CancelledError
            return await coroutine

    def defer(self, frame: FrameType | None) -> bool:
        """Take an interrupt that came in `frame`, or return False if it should be raised there.

        A second interrupt is never deferred, so that it can end a loop that is stuck.
        """
        if self._is_interrupted or _is_in_main_task(frame):
            return False
        self._is_interrupted = True
        self._cancel_main_task()
        return True

    def _on_signal(
        self,
        handler: Callable[[int, FrameType | None], object],
        number: int,
        frame: FrameType | None,
    ) -> None:
        try:
            handler(number, frame)
        except KeyboardInterrupt:
            if not self.defer(frame):
                raise


current_guard: ContextVar[InterruptGuard] = ContextVar("current_guard")
"""The guard of the loop that is running, for another thread that has an interrupt to pass on."""


def _is_in_main_task(frame: FrameType | None) -> bool:
    """Tell whether the calls from the main task to `frame` pass through no fragile module."""
    while frame and not frame.f_globals.get("__name__", "").startswith(_FRAGILE_MODULES):
        if frame.f_code is InterruptGuard.main.__code__:
            return True
        frame = frame.f_back
    return False
