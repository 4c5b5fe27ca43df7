"""Running code that calls `asyncio.run` from a thread whose event loop is already running."""

import asyncio
import ctypes
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import partial, wraps
from threading import get_ident
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


def notebook_safe(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function that calls `asyncio.run`, so that it also works in a notebook.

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
        thread = pool.submit(get_ident).result()
        try:
            future = pool.submit(copy_context().run, work)
            # An endless wait would miss a signal that came just before it began.
            while not future.done():
                wait([future], timeout=0.1)
            return future.result()
        except KeyboardInterrupt:
            # Python interrupts only the main thread. Raise the interrupt in the worker thread too,
            # or the matches would carry on in the background.
            interrupt = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), interrupt)
            raise
