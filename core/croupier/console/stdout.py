"""Keeping what plugins and in-process bots print out of the results on standard output."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

_diverted: list[TextIO] = []


@contextmanager
def divert_stdout() -> Iterator[None]:
    """Send whatever is printed to standard error. Results must go to `real_stdout` instead.

    This can be nested, and it also works as a decorator.
    """
    _diverted.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _diverted.pop()


def real_stdout() -> TextIO:
    """Return standard output as it was before any `divert_stdout`."""
    return _diverted[0] if _diverted else sys.stdout
