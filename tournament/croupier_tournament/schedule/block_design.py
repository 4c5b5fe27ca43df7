"""A cyclic block design, which picks a balanced subset of the many possible tables.

A base table (a base block, in design theory) is shifted by adding 0, 1, 2 and so on to each bot's
number, modulo the number of bots. All the shifts of one base table make a cycle. The design is
built greedily, so pairs of bots meet about equally often, and not always exactly.
"""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables

_CANDIDATES = 200
_MAX_BASE_TABLES = 2000


def cycles(bots: int, seats: int, start: int = 0) -> Iterator[Tables]:
    """Yield cycles endlessly, from the one numbered `start`.

    In each cycle, every bot takes every seat once. After `_MAX_BASE_TABLES` cycles, the sequence
    repeats.
    """
    shifts = np.arange(bots)[:, None]
    base_tables = itertools.islice(_base_tables(bots, seats), _MAX_BASE_TABLES)
    endless = itertools.cycle(((table + shifts) % bots).astype(np.uint16) for table in base_tables)
    return itertools.islice(endless, start % _MAX_BASE_TABLES, None)


def _base_tables(bots: int, seats: int) -> Iterator[Tables]:
    """Yield base tables in which all differences between bot numbers occur about equally often.

    In a cycle, two bots meet as often as the difference of their numbers occurs in the base table.
    So balancing the differences between all seats balances who meets whom, and balancing those
    between adjacent seats balances who sits next to whom. Each base table is the one, of many
    random candidates, that minimises the sum of the squared counts of the differences so far.
    """
    # NumPy guarantees that this legacy generator gives the same numbers in every release.
    random = np.random.RandomState(0)
    left, right = np.nonzero(~np.eye(seats, dtype=bool))
    pairs, neighbours = np.zeros(bots, np.int64), np.zeros(bots, np.int64)
    while True:
        candidates = random.random_sample((_CANDIDATES, bots)).argsort(axis=1)[:, :seats]
        new_pairs = pairs + _histograms(candidates[:, left] - candidates[:, right], bots)
        new_neighbours = neighbours + _histograms(np.roll(candidates, -1, 1) - candidates, bots)
        best = ((new_pairs**2).sum(axis=1) + (new_neighbours**2).sum(axis=1)).argmin()
        pairs, neighbours = new_pairs[best], new_neighbours[best]
        yield candidates[best]


def _histograms(differences: Tables, bots: int) -> NDArray[np.int64]:
    """Count, in each row, how often each difference occurs modulo `bots`."""
    cells = differences % bots + bots * np.arange(len(differences))[:, None]
    return np.bincount(cells.ravel(), minlength=len(differences) * bots).reshape(-1, bots)
