"""Tables as arrays, and counting what is in them."""

import itertools
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Tables: TypeAlias = NDArray[np.integer]
"""A row for each table, and a column for each seat."""


def count_meetings(rounds: Iterable[Tables], bots: int) -> NDArray[np.int64]:
    """Count, for each a and b, the tables at which a sits somewhere before b."""
    before = np.zeros((bots, bots), np.int64)
    for tables in rounds:
        for first, second in itertools.combinations(tables.T, 2):
            np.add.at(before, (first, second), 1)
    return before


def number_alike(tables: Tables) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Give equal rows one number. Return each row's number, and each number's first row."""
    order = np.lexsort(tables.T)
    is_new = np.ones(len(tables), bool)
    is_new[1:] = np.diff(tables[order], axis=0).any(axis=1)
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return numbers, order[is_new]


def with_rotations(tables: Tables, plays: int) -> Tables:
    """Add every rotation of each table's seats, unless the `plays` of its deal will rotate them."""
    rotations = range(tables.shape[1] // plays)
    return np.concatenate([np.roll(tables, rotation, axis=1) for rotation in rotations])
