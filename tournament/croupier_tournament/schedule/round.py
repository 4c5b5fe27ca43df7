"""The stored form of the schedule: the bot on each side of each match, and the match's deal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables


class Round(NamedTuple):
    """A slice of the schedule: tables of one ruleset, with consecutive match numbers.

    A deal has the number of the first match that plays it. With repeated deals, a round is followed
    later in the schedule by its rotations, which have the same tables with the bots in other seats.
    """

    first_match: int
    ruleset: int
    tables: Tables
    rotation: int = 0
    """How many sides each bot has moved along since the first play of these tables."""
    first_deal: int = 0
    """The number of the first match in the original round, whose `rotation` is 0."""
    repeated: int = 0
    """How many tables, counting from the first, keep their deals in every rotation."""

    @property
    def numbers(self) -> range:
        """The tables' match numbers."""
        return range(self.first_match, self.first_match + len(self.tables))

    @property
    def deals(self) -> NDArray[np.int64]:
        """Each table's deal."""
        deals = np.arange(self.numbers.start, self.numbers.stop)
        deals[: self.repeated] += self.first_deal - self.first_match
        return deals

    def deal_of(self, match: int) -> tuple[int, int | None]:
        """Return a match's deal and its rotation, which is None if the deal is played only once."""
        index = match - self.first_match
        return (self.first_deal + index, self.rotation) if index < self.repeated else (match, None)

    def repeats(self, first: "Round") -> bool:
        """Tell whether `first` is an original round, and this round a correct rotation of it."""
        expected = first.rotated(self.rotation)
        return (
            (first.rotation, first.first_match, first.first_deal) == (0, *[self.first_deal] * 2)
            and (expected.ruleset, expected.repeated) == (self.ruleset, self.repeated)
            and 0 <= self.rotation < self.tables.shape[1]
            and np.array_equal(expected.tables, self.tables)
        )

    def rotated(self, by: int) -> "Round":
        """Return this round with each bot moved along `by` sides."""
        return self._replace(tables=np.roll(self.tables, by, axis=1), rotation=by)
