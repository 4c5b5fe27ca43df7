"""Which tables a league still needs. Bots are numbered from 0, and each round is fair alone."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.block_design import cycles
from croupier_tournament.schedule.gauntlet import gauntlet_rounds
from croupier_tournament.schedule.tables import Tables, count_meetings, with_rotations

_Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Scheduler:
    """What is asked of one ruleset's schedule.

    With repeated deals, it speaks only of first plays. Their rotations are the caller's to add.
    """

    bots: int
    seats: int
    meetings: int
    staff: tuple[int, ...] = ()
    """In a gauntlet, the bots that each of the others plays."""
    repeat_deals: bool = False

    @property
    def plays(self) -> int:
        """How often each deal is played."""
        return self.seats if self.repeat_deals else 1

    @property
    def challengers(self) -> list[int]:
        """The bots that are not staff."""
        return [bot for bot in range(self.bots) if bot not in self.staff]

    def size(self) -> int:
        """Count the matches of a league that is scheduled all at once."""
        if self.seats == 1:
            return self.bots * self.meetings
        if self.staff or self.seats == 2:
            pairs = len(self.challengers) * len(self.staff) or math.comb(self.bots, 2)
            return pairs * self.seats * math.ceil(self.meetings / (self.seats * (self.seats - 1)))
        return self.bots * self.plays * self._cycles_for(self.meetings / self.plays)

    def spread(self, rounds: list[Tables]) -> tuple[int, int]:
        """Return the fewest and the most meetings of the pairs that are meant to meet."""
        if self.seats == 1:
            return self.meetings, self.meetings
        pairs = (
            np.ix_(self.challengers, self.staff) if self.staff else np.triu_indices(self.bots, 1)
        )
        met = self._met(rounds)[pairs] * self.plays
        return int(met.min()), int(met.max())

    def extend(self, rounds: list[Tables]) -> list[Tables]:
        """Return the rounds that bring every bot up to `meetings`, given the rounds so far."""
        if self.seats == 1:  # There is nobody to meet, so each bot plays `meetings` matches.
            played = sum(np.bincount(tables[:, 0], minlength=self.bots) for tables in rounds)
            return _layers(np.full(self.bots, self.meetings) - played)
        if self.seats == 2:
            return self._pairs(self._met(rounds))
        wanted = self.meetings / self.plays
        if self.staff:
            return self._gauntlet(self._met(rounds), self.challengers, list(self.staff), wanted)
        late = self._catch_up(self._met(rounds), wanted)
        least = self._met(rounds + late).sum(axis=1).min() / (self.bots - 1)
        done = round(least * (self.bots - 1) / (self.seats * (self.seats - 1)))
        more = cycles(self.bots, self.seats, start=done)
        return late + list(itertools.islice(more, self._cycles_for(wanted - least)))

    def _met(self, rounds: list[Tables]) -> _Counts:
        before = count_meetings(rounds, self.bots)
        return before + before.T

    def _cycles_for(self, meetings: float) -> int:
        needed = meetings * (self.bots - 1) / (self.seats * (self.seats - 1))
        return max(math.ceil(round(needed, 6)), 0)

    def _pairs(self, met: _Counts) -> list[Tables]:
        side = np.isin(range(self.bots), self.staff) if self.staff else np.arange(self.bots)
        missing = (2 * math.ceil(self.meetings / 2) // self.plays - met) * (side[:, None] != side)
        # Repeated deals can leave a pair one first play to share. They take turns to sit first.
        a, b = np.indices(met.shape)
        return _layers((missing + ((a + b) % 2 == (a < b))) // 2)

    def _catch_up(self, met: _Counts, wanted: float) -> list[Tables]:
        """Bring late bots up to the meetings that the others have, at tables of their own."""
        is_late = met.sum(axis=1) == 0
        late, seated = np.flatnonzero(is_late).tolist(), np.flatnonzero(~is_late).tolist()
        if not late or not seated:
            return []
        wanted = min(wanted, met[seated].sum(axis=1).min() / (len(seated) - 1))
        if len(late) == 1:
            return self._gauntlet(met, late, seated, wanted)
        count = self._cycles_for(wanted * self.plays / self.seats)
        whole = itertools.islice(cycles(self.bots, self.seats), count)
        return [with_rotations(tables[is_late[tables].any(axis=1)], self.plays) for tables in whole]

    def _gauntlet(
        self, met: _Counts, challengers: list[int], staff: list[int], wanted: float
    ) -> list[Tables]:
        return gauntlet_rounds(met, challengers, staff, wanted, self.seats, self.plays)


def _layers(missing: _Counts) -> list[Tables]:
    """Make rounds that each hold every table that is still missing, once."""
    rounds: list[Tables] = []
    for level in np.unique(missing[missing > 0]):
        rounds += [np.argwhere(missing >= level)] * (level - len(rounds))
    return rounds
