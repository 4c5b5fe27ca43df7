"""Suspending a bot that keeps faulting, so that it cannot hold up a league."""

from collections.abc import Collection, Iterable, Sequence

FAULTS_IN_A_ROW = 10


class Streaks:
    """Each bot's faults in a row. Matches must be noted in the order of the schedule.

    Each ruleset is counted apart, so that failing at one game costs a bot nothing in another.
    """

    def __init__(self, matches: Iterable[tuple[int, Sequence[int], Collection[int]]]) -> None:
        self.suspended: set[tuple[int, int]] = set()
        """Pairs of a ruleset's id and a bot's."""
        self._faults: dict[tuple[int, int], int] = {}
        for match in matches:
            self.note(*match)

    def note(self, ruleset: int, bots: Sequence[int], faulted: Collection[int]) -> Sequence[int]:
        """Note a match's bots and its faulted seats. Return the bots that it suspends."""
        if not faulted and not self._faults:
            return ()
        newly = []
        for seat, bot in enumerate(bots):
            streak = self._faults.pop((ruleset, bot), 0) + 1
            if seat not in faulted or (ruleset, bot) in self.suspended:
                continue
            if streak < FAULTS_IN_A_ROW:
                self._faults[ruleset, bot] = streak
            else:
                self.suspended.add((ruleset, bot))
                newly.append(bot)
        return newly
