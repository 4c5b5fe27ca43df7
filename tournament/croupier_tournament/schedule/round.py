"""The stored form of the schedule: which bots sit at each match, and which deal it is due."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables


class Round(NamedTuple):
    """Tables with consecutive match numbers. A deal has the number of its first match."""

    first_match: int
    ruleset: int
    tables: Tables
    rotation: int = 0
    """How many seats each bot has moved on since these tables were first played."""
    first_deal: int = 0
    """The first match of the round that this is a rotation of."""
    repeated: int = 0
    """How many of the tables, from the first, keep their deals in every rotation."""

    @property
    def numbers(self) -> range:
        return range(self.first_match, self.first_match + len(self.tables))

    @property
    def deals(self) -> NDArray[np.int64]:
        """Each table's deal."""
        deals = np.arange(self.numbers.start, self.numbers.stop)
        deals[: self.repeated] += self.first_deal - self.first_match
        return deals

    def deal_of(self, match: int) -> tuple[int, int | None]:
        """Return a match's deal and, if that is played more than once, the rotation."""
        index = match - self.first_match
        return (self.first_deal + index, self.rotation) if index < self.repeated else (match, None)

    def repeats(self, first: "Round") -> bool:
        """Tell whether this round is just what a rotation of `first` should be."""
        due = first.rotated(self.rotation)
        return (
            (first.rotation, first.first_match, first.first_deal) == (0, *[self.first_deal] * 2)
            and (due.ruleset, due.repeated) == (self.ruleset, self.repeated)
            and 0 <= self.rotation < self.tables.shape[1]
            and np.array_equal(due.tables, self.tables)
        )

    def rotated(self, by: int) -> "Round":
        """Move each bot on by some seats."""
        return self._replace(tables=np.roll(self.tables, by, axis=1), rotation=by)
