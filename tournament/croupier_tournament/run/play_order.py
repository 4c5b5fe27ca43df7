"""The order in which a round is played when not all of its bots can be alive at once."""

import numpy as np

from croupier_tournament.schedule.tables import Tables

_GROUPS = 6


def in_bands(tables: Tables, processes: int) -> np.ndarray:
    """Return the indices that order two-sided tables for few launches. No result depends on it.

    As in a block nested-loop join, a band of bots stays alive while the others pass by, a group
    at a time. The band is played group by group too, so that few bots share the matches in play.
    Each pairing's matches keep their order.
    """
    _, ranks = np.unique(tables, return_inverse=True)
    low, high = np.sort(ranks.reshape(-1, 2), axis=1).T
    group = max(processes // _GROUPS, 1)
    band = max(processes // group - 1, 1) * group
    order: np.ndarray = np.lexsort((low // group, high // group, low // band))
    return order
