"""Giving a changed bot the tables of its earlier versions, which keeps the schedule as even."""

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.tables import Tables, number_alike


def inherited_tables(rounds: list[Tables], heirs: NDArray[np.int64]) -> list[Tables]:
    """Return the tables of earlier versions that the present ones have not been given yet.

    `heirs` holds the present version of each version of a bot, or -1 if the bot has left.
    """
    is_present = heirs == np.arange(len(heirs))
    has_changed = np.isin(heirs, heirs[~is_present]) & (heirs >= 0)
    if not rounds or not has_changed.any():
        return []
    rounds = [
        each[has_changed[each].any(axis=1) & (heirs[each] >= 0).all(axis=1)] for each in rounds
    ]
    tables = np.concatenate(rounds)
    # The third time that some versions share a table stands for the third time that their heirs do.
    slots, first_in_slot = number_alike(np.column_stack([heirs[tables], _times_before(tables)]))
    is_due = np.zeros(len(tables), bool)
    is_due[np.delete(first_in_slot, slots[is_present[tables].all(axis=1)])] = True
    by_round = np.split(is_due, np.cumsum([len(each) for each in rounds[:-1]], dtype=int))
    return [heirs[each[due]] for each, due in zip(rounds, by_round, strict=True) if due.any()]


def _times_before(tables: Tables) -> NDArray[np.intp]:
    kinds, _ = number_alike(tables)
    order = kinds.argsort(kind="stable")
    times = np.empty_like(order)
    times[order] = np.arange(len(order)) - np.searchsorted(kinds[order], kinds[order])
    return times
