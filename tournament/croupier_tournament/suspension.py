"""Suspending a bot that keeps faulting, so that it cannot hold up a league."""

from collections.abc import Collection, Iterable, Sequence

FAULTS_IN_A_ROW = 10


class Streaks:
    """Each bot's faults in a row. Matches must be noted in the order of the schedule."""

    def __init__(self, matches: Iterable[tuple[Sequence[int], Collection[int]]] = ()) -> None:
        self.suspended: set[int] = set()
        self._faults: dict[int, int] = {}
        for bots, faulted in matches:
            self.note(bots, faulted)

    def note(self, bots: Sequence[int], faulted: Collection[int]) -> bool:
        """Note a match's bots and its faulted seats. Tell whether it suspends anyone."""
        if not faulted and not self._faults:
            return False
        before = len(self.suspended)
        for seat, bot in enumerate(bots):
            streak = self._faults.pop(bot, 0) + 1
            if seat in faulted and streak >= FAULTS_IN_A_ROW:
                self.suspended.add(bot)
            elif seat in faulted:
                self._faults[bot] = streak
        return len(self.suspended) > before
