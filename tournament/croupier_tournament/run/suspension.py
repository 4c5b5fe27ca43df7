"""Suspending a bot that keeps faulting, so that it cannot hold up a league."""

import json
from collections.abc import Collection, Iterable, Sequence

from croupier.engine.faults import Cause, FaultStreaks
from croupier.v1 import game_pb2
from croupier_tournament.store.rows import MatchRow


class Suspensions:
    """Counts each bot's consecutive matches with a fault, and suspends it at the limit.

    Matches must be noted in the order of the schedule. Each ruleset is counted separately, so that
    failing at one game costs a bot nothing in another.
    """

    def __init__(self, matches: Iterable[tuple[int, Sequence[int], Collection[int]]]) -> None:
        self.suspended: set[tuple[int, int]] = set()
        """The suspended bots, as pairs of a ruleset's id and a bot's id."""
        self.streaks: FaultStreaks[tuple[int, int]] = FaultStreaks()
        for match in matches:
            self.note(*match)

    def note(self, ruleset: int, bots: Sequence[int], faulted: Collection[int]) -> Sequence[int]:
        """Note a match's bots and its faulted seats. Return the bots that it suspends."""
        newly_suspended = []
        for seat, bot in enumerate(bots):
            key = ruleset, bot
            if key not in self.suspended and self.streaks.note(key, faulted=seat in faulted):
                self.suspended.add(key)
                newly_suspended.append(bot)
        return newly_suspended

    def follow(self, rows: Sequence[MatchRow]) -> int:
        """Note a worker's rows, up to the first that disagrees with the suspensions so far.

        Return the number of rows before that one.
        """
        for count, row in enumerate(rows):
            if row.faults or self.streaks.lengths or self.suspended:
                if not self.agree_with(row):
                    return count
                if row.places:
                    self.note(row.ruleset, json.loads(row.bots), faulted_seats(row))
        return len(rows)

    def agree_with(self, row: MatchRow) -> bool:
        """Tell whether the seats that a row forfeited are exactly those of suspended bots."""
        bots = json.loads(row.bots)
        expected = [seat for seat, bot in enumerate(bots) if (row.ruleset, bot) in self.suspended]
        if row.places:
            return forfeited_seats(row) == expected
        # A void match has no `faults` column, so its faults are read from the replay.
        faults = game_pb2.Replay.FromString(row.replay).faults
        return [each.seat for each in faults if each.cause == game_pb2.CAUSE_SUSPENSION] == expected


def faulted_seats(row: MatchRow) -> list[int]:
    """List the seats that faulted."""
    return [seat for seat, cause in enumerate(json.loads(row.faults or "[]")) if cause]


def forfeited_seats(row: MatchRow) -> list[int]:
    """List the seats whose bots had been suspended."""
    causes = json.loads(row.faults or "[]")
    return [seat for seat, cause in enumerate(causes) if cause == Cause.SUSPENSION]
