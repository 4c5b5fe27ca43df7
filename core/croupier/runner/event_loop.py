"""Running coroutines from ordinary code, in a way that works with Ctrl-C and in a notebook."""

import asyncio
import ctypes
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from contextvars import copy_context
from functools import partial, wraps
from threading import get_ident
from typing import Any, ParamSpec, TypeVar

from croupier.runner.interrupts import InterruptGuard, current_guard

P = ParamSpec("P")
T = TypeVar("T")


class EventLoop:
    """An event loop that runs one coroutine after another, each under an InterruptGuard."""

    def __init__(self) -> None:
        self._runner = asyncio.Runner()  # noqa: TID251

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine to its end, and return its result."""
        with InterruptGuard().guarding() as guard:
            return self._runner.run(guard.main(coroutine), context=copy_context())

    def close(self) -> None:
        """Cancel the tasks that remain, and close the loop."""
        with InterruptGuard().guarding():
            self._runner.close()


def run_async(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine on an EventLoop of its own, and return its result."""
    with closing(EventLoop()) as loop:
        return loop.run(coroutine)


def notebook_safe(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function that runs an EventLoop, so that it also works in a notebook.

    If an event loop is already running, as it is in Jupyter, the function runs in another thread.
    """

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        work = partial(function, *args, **kwargs)
        return _in_a_thread(work) if _loop_is_running() else work()

    return call


def _loop_is_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _in_a_thread(work: Callable[[], T]) -> T:
    with ThreadPoolExecutor(1, "croupier") as pool:
        thread, context = pool.submit(get_ident).result(), copy_context()
        try:
            future = pool.submit(context.run, work)
            # An endless wait would miss a signal that came just before it began.
            while not future.done():
                wait([future], timeout=0.1)
            return future.result()
        except KeyboardInterrupt:
            # Python interrupts only the main thread. Pass the interrupt to the worker thread too,
            # or the matches would carry on in the background.
            guard = context.get(current_guard)
            if not (guard and guard.defer(sys._current_frames()[thread])):
                interrupt = ctypes.py_object(KeyboardInterrupt)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), interrupt)
            raise
