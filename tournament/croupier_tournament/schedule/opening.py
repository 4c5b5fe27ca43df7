"""A bot's opening matches: the first few against each rival, which it plays whatever it has done.

They are the evidence on which it can be suspended from a whole ruleset. They are counted within
each pairing, because the order of the pairings depends on when each bot was handed in.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from croupier.engine.faults import FAULTS_IN_A_ROW
from croupier_tournament.schedule.tables import Tables, earlier_occurrences

_TABLES_AT_ONCE = 20_000


class Openings:
    """Finds each bot's opening matches among the tables of one ruleset."""

    def __init__(self, tables: Tables, field: Sequence[int], staff: int) -> None:
        """`field` lists the bots' ids in order of name, and `staff` counts those in `against`."""
        self._tables = tables
        self._ranks = np.zeros(max(field) + 1, np.int64)
        self._ranks[list(field)] = range(len(field))
        self._rivals = staff or len(field) - 1

    def of(self, bot: int) -> NDArray[np.bool_]:
        """Mark the opening matches among a bot's own tables.

        They are the first two against each rival. With fewer than five rivals, the next two against
        each are added in order of name, and so on, until there are ten.
        """
        own = np.flatnonzero((self._tables == bot).any(axis=1))
        if self._tables.shape[1] > 2:
            return self._first_of_any_pair[own]
        rivals = self._ranks[self._tables[own]].sum(axis=1)
        order = np.lexsort((rivals, earlier_occurrences(rivals[:, None]) // 2))
        is_opening = np.zeros(len(own), bool)
        is_opening[order[: max(FAULTS_IN_A_ROW, 2 * len(np.unique(rivals)))]] = True
        return is_opening

    @cached_property
    def _first_of_any_pair(self) -> NDArray[np.bool_]:
        """Mark the tables that are among the first few of any pair of their bots.

        With more than two seats, a table is an opening match for all of its bots or for none.
        Otherwise two bots' suspensions could each depend on the other's, and never be settled.
        """
        seats, bots = self._tables.shape[1], int(self._ranks.max()) + 1
        meetings = max(math.ceil(FAULTS_IN_A_ROW * (seats - 1) / self._rivals), 2)
        left, right = np.triu_indices(seats, 1)
        met, is_opening = np.zeros(bots**2, np.int64), np.zeros(len(self._tables), bool)
        for start in range(0, len(self._tables), _TABLES_AT_ONCE):
            seated = np.sort(self._ranks[self._tables[start : start + _TABLES_AT_ONCE]], axis=1)
            pairs = seated[:, left] * bots + seated[:, right]
            rows, columns = np.nonzero(met[pairs] < meetings)
            pairs = pairs[rows, columns]
            is_early = met[pairs] + earlier_occurrences(pairs[:, None]) < meetings
            is_opening[start + rows[is_early]] = True
            np.add.at(met, pairs, 1)
        return is_opening
