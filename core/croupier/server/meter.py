"""Measuring where one bot's time goes, and handing the figures over as its matches finish."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from croupier.match.loop import Match
from croupier.match.thinking_time import ThinkingTime
from croupier.server.session import SessionLostError

# A bot is taken to be this slow until its answers show otherwise, so it starts with few matches.
_ASSUMED_SECONDS = 0.25
_INSTANT_SECONDS = 0.01
_WARM_UP_SECONDS = 0.5  # A first answer often has to load something.


class ThinkingMeter:
    """One bot's thinking time, and how much of it has been taken for storing."""

    def __init__(self) -> None:
        self.total = ThinkingTime()
        self.unfinished: dict[Match, int] = {}
        """How many turns the bot has answered in each of its unfinished matches."""
        self._in_finished_matches = 0
        self._taken = ThinkingTime()

    @property
    def seconds_a_decision(self) -> float:
        """The mean so far, with one more decision of `_ASSUMED_SECONDS` as a prior."""
        return (self.total.seconds + _ASSUMED_SECONDS) / (self.total.decisions + 1)

    @property
    def is_slow(self) -> bool:
        """Whether the bot has been seen to take more than an instant for a decision, on average."""
        total = self.total
        return total.seconds > _WARM_UP_SECONDS + _INSTANT_SECONDS * total.decisions

    def finish(self, match: Match) -> None:
        """Note that a match has ended. Unless it is void, its decisions can now be taken."""
        decisions = self.unfinished.pop(match, 0)
        if not match.void:
            self._in_finished_matches += decisions

    def take(self, *, unfinished: bool) -> ThinkingTime:
        """Return the time that has not been taken yet.

        A match that is interrupted is usually played again, and its decisions would then count
        twice. So they are held back, with their share of the time, unless `unfinished` is set.
        """
        total, taken = self.total, self._taken
        answered, lost = total.decisions - taken.decisions, total.lost_seconds - taken.lost_seconds
        decisions = answered if unfinished else self._in_finished_matches - taken.decisions
        seconds = (total.seconds - taken.seconds - lost) * decisions / max(answered, 1)
        taken.add(decisions, seconds)
        taken.lose(lost)
        return ThinkingTime(decisions, seconds + lost, total.longest, lost)

    @contextmanager
    def waiting(self, *, is_restart: bool = False) -> Iterator[None]:
        """Count as lost the time that the body spends on no answer, if it fails or is a restart."""
        began, seconds_before, is_lost = time.monotonic(), self.total.seconds, is_restart
        try:
            yield
        except SessionLostError:
            is_lost = True
            raise
        finally:
            if is_lost:
                answering = self.total.seconds - seconds_before
                self.total.lose(max(time.monotonic() - began - answering, 0))
