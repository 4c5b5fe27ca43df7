"""Deciding which rounds to begin, so that a run ends by its deadline with fair standings."""

import math
import time
from collections.abc import Callable

# The grace is a tenth of the time allowed, within these bounds.
_LEAST_GRACE_SECONDS, _MOST_GRACE_SECONDS = 10, 120
# The pace is too uncertain to give up on whole rounds until this much time has passed.
_LEAST_TRIAL_SECONDS, _TRIAL_SHARE = 5, 0.25


class Deadline:
    """The time by which a run should stop. Rounds that have begun may overrun it by a grace."""

    def __init__(self, at: float = math.inf, must_stop: Callable[[], bool] = lambda: False) -> None:
        """`at` is a `time.time()` value. Play also stops, with no grace, when `must_stop`."""
        self._must_stop = must_stop
        self._at, self._began = at, time.time()
        allowed = at - self._began
        self._last_moment = at + min(max(allowed / 10, _LEAST_GRACE_SECONDS), _MOST_GRACE_SECONDS)
        self._trial_seconds = max(allowed * _TRIAL_SHARE, _LEAST_TRIAL_SECONDS)

    @property
    def is_set(self) -> bool:
        """Whether there is a deadline at all."""
        return math.isfinite(self._at)

    @property
    def is_over(self) -> bool:
        """Whether the grace has passed too, so that play must stop at once."""
        return time.time() > self._last_moment or self._must_stop()

    def allows(self, tables: int, settled: int, outstanding: int) -> bool:
        """Tell whether a round of this many tables may begin now.

        `settled` counts the tables that have been played with none missing before them, which gives
        the pace of the slowest bot. `outstanding` counts the rest of those that have begun.

        A round begins if it is likely to end in time, and the pace is never extrapolated to more
        than double what is settled. But if a slow bot cannot finish what has begun, the standings
        will be uneven anyway, and the other bots go on until the deadline.
        """
        now = time.time()
        pace = (now - self._began) / (settled + 1)
        if now >= self._at or not (settled or outstanding):
            return now < self._at
        if outstanding <= settled and now + pace * (outstanding + tables) < self._at:
            return True
        is_pace_known = now - self._began > self._trial_seconds
        return is_pace_known and now + pace * outstanding > self._last_moment
