"""Counts the bots' faults in an experiment, and stops it if a bot faults too often."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from croupier.engine.faults import FAULTS_IN_A_ROW, Cause, Fault, FaultStreaks

MAX_TIMEOUTS = 30


class FaultyBotError(Exception):
    """A bot faulted so often that play was stopped. `bot` is its index in the experiment."""

    def __init__(self, bot: int, reason: str) -> None:
        super().__init__(reason)
        self.bot = bot


class FaultLog:
    """Counts the matches in which each bot faulted. Bots are indices into `names`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.counts: Counter[int] = Counter()
        self._names = names
        self._streaks: FaultStreaks[int] = FaultStreaks()
        self._timeouts: Counter[int] = Counter()
        self._latest: dict[int, str] = {}

    def note(self, match: int, bots: Sequence[int], faults: Sequence[Fault]) -> None:
        """Record a match's faults.

        Raises FaultyBotError if a bot has now faulted in `FAULTS_IN_A_ROW` consecutive matches, or
        has timed out in `MAX_TIMEOUTS` matches in all.
        """
        faulted = {bots[fault.seat]: fault for fault in faults}
        at_limit = [bot for bot in set(bots) if self._streaks.note(bot, faulted=bot in faulted)]
        for bot, fault in faulted.items():
            self.counts[bot] += 1
            self._timeouts[bot] += fault.cause is Cause.TIMEOUT
            self._latest[bot] = f"{fault.cause} in match {match}: {fault.detail}"
        for bot in faulted:
            if bot in at_limit:
                raise self._error(bot, f"faulted in {FAULTS_IN_A_ROW} matches in a row")
            if self._timeouts[bot] == MAX_TIMEOUTS:
                raise self._error(bot, f"ran out of time in {MAX_TIMEOUTS} matches")

    def listed(self) -> list[dict[str, Any]]:
        """List the bots that faulted, with how often and the latest cause."""
        return [
            {"bot": self._names[bot], "matches": count, "latest": self._latest[bot]}
            for bot, count in sorted(self.counts.items())
        ]

    def _error(self, bot: int, what: str) -> FaultyBotError:
        return FaultyBotError(bot, f"`{self._names[bot]}` {what} ({self._latest[bot]})")
