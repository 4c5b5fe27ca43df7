"""Choosing a few of the many possible tables, by cyclic difference blocks."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables

_CANDIDATES = 200
_MOST_DESIGNED = 2000


def cycles(bots: int, seats: int, start: int = 0) -> Iterator[Tables]:
    """Yield all the shifts of one table after another. In each, every bot takes every seat once."""
    shifts = np.arange(bots)[:, None]
    designed = itertools.islice(_base_tables(bots, seats), _MOST_DESIGNED)
    endless = itertools.cycle(((table + shifts) % bots).astype(np.uint16) for table in designed)
    return itertools.islice(endless, start % _MOST_DESIGNED, None)


def _base_tables(bots: int, seats: int) -> Iterator[Tables]:
    """Yield tables that even out the differences between bot numbers.

    Over a table's shifts, two bots meet as often as their difference occurs in it. So even
    differences give even pairs, and even differences between neighbours give even neighbours.
    """
    random = np.random.RandomState(0)  # NumPy promises that this generator never changes.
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
    cells = differences % bots + bots * np.arange(len(differences))[:, None]
    return np.bincount(cells.ravel(), minlength=len(differences) * bots).reshape(-1, bots)
