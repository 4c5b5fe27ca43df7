"""Suspending a bot that keeps faulting, so that it cannot hold up a league."""

import json
from collections.abc import Collection, Iterable, Sequence

from croupier.engine.faults import Cause, FaultStreaks
from croupier.v1 import game_pb2
from croupier_tournament.store.rows import MatchRow


class Suspensions:
    """Each bot's faults in a row. Matches must be noted in the order of the schedule.

    Each ruleset is counted apart, so that failing at one game costs a bot nothing in another.
    """

    def __init__(self, matches: Iterable[tuple[int, Sequence[int], Collection[int]]]) -> None:
        self.suspended: set[tuple[int, int]] = set()
        """Pairs of a ruleset's id and a bot's."""
        self.streaks: FaultStreaks[tuple[int, int]] = FaultStreaks()
        for match in matches:
            self.note(*match)

    def note(self, ruleset: int, bots: Sequence[int], faulted: Collection[int]) -> Sequence[int]:
        """Note a match's bots and its faulted seats. Return the bots that it suspends."""
        newly = []
        for seat, bot in enumerate(bots):
            key = ruleset, bot
            if key not in self.suspended and self.streaks.note(key, faulted=seat in faulted):
                self.suspended.add(key)
                newly.append(bot)
        return newly

    def follow(self, rows: Sequence[MatchRow]) -> int:
        """Note rows that were played elsewhere, for as long as they agree. Return how many did."""
        for count, row in enumerate(rows):
            if row.faults or self.streaks.lengths or self.suspended:
                if not self.agree_with(row):
                    return count
                if row.places:
                    self.note(row.ruleset, json.loads(row.bots), faulted(row))
        return len(rows)

    def agree_with(self, row: MatchRow) -> bool:
        """Tell whether just the seats of the bots that are now suspended were forfeit."""
        bots = json.loads(row.bots)
        due = [seat for seat, bot in enumerate(bots) if (row.ruleset, bot) in self.suspended]
        if row.places:
            return forfeited(row) == due
        faults = game_pb2.Replay.FromString(row.replay).faults  # A void row lists none.
        return [each.seat for each in faults if each.cause == game_pb2.CAUSE_SUSPENSION] == due


def faulted(row: MatchRow) -> list[int]:
    """List the seats that faulted."""
    return [seat for seat, cause in enumerate(json.loads(row.faults or "[]")) if cause]


def forfeited(row: MatchRow) -> list[int]:
    """List the seats whose bots had been suspended."""
    causes = json.loads(row.faults or "[]")
    return [seat for seat, cause in enumerate(causes) if cause == Cause.SUSPENSION]
