"""Working out which tables a league still needs.

Bots are numbered from 0 here. Each round is balanced by itself, so play can stop after any round.
"""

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
    """Schedules one ruleset so that each pair of bots shares a table `meetings` times.

    With two seats, this is a round robin. With more, the tables come from a cyclic block design.
    With `staff`, it is a gauntlet.

    With repeated deals, the rounds that it takes and returns hold only the first play of each deal.
    The caller adds the rotations.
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
        """Count the matches, rotations included, that a schedule made from scratch would have."""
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
        """Return the extra rounds that bring every bot up to `meetings`, given those so far."""
        if self.seats == 1:  # There is nobody to meet, so each bot plays `meetings` matches.
            played = sum(np.bincount(tables[:, 0], minlength=self.bots) for tables in rounds)
            return _layers(np.full(self.bots, self.meetings) - played)
        if self.seats == 2:
            return self._pairs(self._met(rounds))
        wanted = self.meetings / self.plays
        if self.staff:
            return self._gauntlet(self._met(rounds), self.challengers, list(self.staff), wanted)
        catch_up = self._catch_up(self._met(rounds), wanted)
        fewest_meetings = self._met(rounds + catch_up).sum(axis=1).min() / (self.bots - 1)
        cycles_done = round(fewest_meetings * (self.bots - 1) / (self.seats * (self.seats - 1)))
        more = cycles(self.bots, self.seats, start=cycles_done)
        return catch_up + list(itertools.islice(more, self._cycles_for(wanted - fewest_meetings)))

    def _met(self, rounds: list[Tables]) -> _Counts:
        """Return a symmetric matrix of how often each pair of bots shares a table."""
        before = count_meetings(rounds, self.bots)
        return before + before.T

    def _cycles_for(self, meetings: float) -> int:
        """Count the cycles of the block design that give pairs this many meetings on average."""
        needed = meetings * (self.bots - 1) / (self.seats * (self.seats - 1))
        return max(math.ceil(round(needed, 6)), 0)

    def _pairs(self, met: _Counts) -> list[Tables]:
        """Return the missing rounds of a game with two seats, balanced between the two orders."""
        side = np.isin(range(self.bots), self.staff) if self.staff else np.arange(self.bots)
        missing = (2 * math.ceil(self.meetings / 2) // self.plays - met) * (side[:, None] != side)
        # With repeated deals, a pair may lack an odd number of first plays. The parity of the two
        # bots' numbers decides which sits first in the extra one, so that no bot always does.
        a, b = np.indices(met.shape)
        return _layers((missing + ((a + b) % 2 == (a < b))) // 2)

    def _catch_up(self, met: _Counts, wanted: float) -> list[Tables]:
        """Return rounds that give newly entered bots as many meetings as the others have.

        Every table in these rounds has at least one new bot.
        """
        is_late = met.sum(axis=1) == 0
        late, existing = np.flatnonzero(is_late).tolist(), np.flatnonzero(~is_late).tolist()
        if not late or not existing:
            return []
        wanted = min(wanted, met[existing].sum(axis=1).min() / (len(existing) - 1))
        if len(late) == 1:
            return self._gauntlet(met, late, existing, wanted)
        count = self._cycles_for(wanted * self.plays / self.seats)
        full_cycles = itertools.islice(cycles(self.bots, self.seats), count)
        return [
            with_rotations(tables[is_late[tables].any(axis=1)], self.plays)
            for tables in full_cycles
        ]

    def _gauntlet(
        self, met: _Counts, challengers: list[int], staff: list[int], wanted: float
    ) -> list[Tables]:
        return gauntlet_rounds(met, challengers, staff, wanted, self.seats, self.plays)


def _layers(missing: _Counts) -> list[Tables]:
    """Split counts of missing tables into rounds, each of which has a table at most once.

    `missing` has an axis for each seat. Round n holds every table that is missing at least n times.
    """
    rounds: list[Tables] = []
    for level in np.unique(missing[missing > 0]):
        rounds += [np.argwhere(missing >= level)] * (level - len(rounds))
    return rounds
