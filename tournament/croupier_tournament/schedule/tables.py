"""Tables as NumPy arrays of bot numbers, and functions that count and rotate them."""

import itertools
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Tables: TypeAlias = NDArray[np.integer]
"""A row for each table, and a column for each seat. A partnership is scheduled as one seat."""


def count_meetings(rounds: Iterable[Tables], bots: int) -> NDArray[np.int64]:
    """Return a matrix whose cell [a, b] counts the tables where a has an earlier seat than b."""
    before = np.zeros((bots, bots), np.int64)
    for tables in rounds:
        for first, second in itertools.combinations(tables.T, 2):
            np.add.at(before, (first, second), 1)
    return before


def number_distinct_rows(tables: Tables) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Number the distinct rows from 0, so that equal rows have the same number.

    Return each row's number, and the index of the first row with each number.
    """
    order = np.lexsort(tables.T)
    is_new = np.ones(len(tables), bool)
    is_new[1:] = np.diff(tables[order], axis=0).any(axis=1)
    numbers = np.empty_like(order)
    numbers[order] = is_new.cumsum() - 1
    return numbers, order[is_new]


def earlier_occurrences(tables: Tables) -> NDArray[np.intp]:
    """Count, for each table, the identical tables that come before it."""
    row_ids, _ = number_distinct_rows(tables)
    order = row_ids.argsort(kind="stable")
    occurrences = np.empty_like(order)
    occurrences[order] = np.arange(len(order)) - np.searchsorted(row_ids[order], row_ids[order])
    return occurrences


def with_rotations(tables: Tables, plays: int) -> Tables:
    """Return the tables in every rotation of their seats.

    If each deal is played once for each seat, the tables are returned unchanged, because repeating
    the deals will rotate them.
    """
    rotations = range(tables.shape[1] // plays)
    return np.concatenate([np.roll(tables, rotation, axis=1) for rotation in rotations])
