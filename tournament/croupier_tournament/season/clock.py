"""The clock that dates everything in a season."""

import time


def now() -> float:
    """Return the Unix time. Call it as `clock.now()`, so that a rehearsal can let weeks pass."""
    return time.time()
