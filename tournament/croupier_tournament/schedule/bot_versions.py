"""Giving a changed bot the tables of its earlier versions, so the schedule stays balanced."""

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables, earlier_occurrences, number_distinct_rows


def inherited_tables(rounds: list[Tables], current: NDArray[np.int64]) -> list[Tables]:
    """Return the tables of earlier versions that the current versions have not been given yet.

    `current` maps the id of each version of a bot to the id of its current version, or to -1 if the
    bot has left. The tables that are returned seat the current versions, and are grouped into
    rounds as their originals were.
    """
    is_current = current == np.arange(len(current))
    has_changed = np.isin(current, current[~is_current]) & (current >= 0)
    if not rounds or not has_changed.any():
        return []
    rounds = [
        each[has_changed[each].any(axis=1) & (current[each] >= 0).all(axis=1)] for each in rounds
    ]
    tables = np.concatenate(rounds)
    # A slot is a seating of current versions, with a count of the identical tables before it. So
    # the nth time that some old versions share a table corresponds to the nth time that their
    # current versions do. A slot is due unless it already has a table of current versions.
    slots, first_in_slot = number_distinct_rows(
        np.column_stack([current[tables], earlier_occurrences(tables)])
    )
    is_due = np.zeros(len(tables), bool)
    is_due[np.delete(first_in_slot, slots[is_current[tables].all(axis=1)])] = True
    by_round = np.split(is_due, np.cumsum([len(each) for each in rounds[:-1]], dtype=int))
    return [current[each[due]] for each, due in zip(rounds, by_round, strict=True) if due.any()]
