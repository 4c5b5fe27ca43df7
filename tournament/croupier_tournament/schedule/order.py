"""Putting rounds into the form in which they are stored and played."""

import math

import numpy as np

from croupier_tournament.schedule.tables import Tables

_MOST_ROUNDS = 1000
# With more bots than can be alive at once, every round launches each of them several times. This
# is a constant, and not the league's limit, so that the limit changes no result.
_CROWD, _MOST_ROUNDS_OF_A_CROWD = 48, 8


def arrange_rounds(rounds: list[Tables], bots: int) -> list[Tables]:
    """Join small rounds, and order the tables of each so that neighbours share their bots."""
    rounds = [tables for tables in rounds if len(tables)]
    ordered = {id(tables): tables for tables in rounds}  # A long league repeats a few rounds.
    ordered = {key: tables[_z_order(tables)].astype(np.uint16) for key, tables in ordered.items()}
    each = math.ceil(len(rounds) / (_MOST_ROUNDS_OF_A_CROWD if bots > _CROWD else _MOST_ROUNDS))
    joined = [
        np.concatenate([ordered[id(tables)] for tables in rounds[at : at + each]])
        for at in range(0, len(rounds), each or 1)
    ]
    if bots <= _CROWD:
        return joined
    # Ordering by groups of four keeps a pair's matches apart. Back to back, one opponent could
    # get a bot suspended.
    return [tables[_z_order(tables // 4)] for tables in joined]


def _z_order(tables: Tables) -> Tables:
    """Sort by the interleaved bits of the sorted bot numbers, which suits any limit on bots."""
    in_order = np.sort(tables, axis=1)
    bits = range(int(in_order.max()).bit_length() or 1)
    keys = [(seat >> bit & 1).astype(np.uint8) for bit in bits for seat in in_order.T[::-1]]
    order: Tables = np.lexsort(keys)
    return order
