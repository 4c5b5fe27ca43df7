"""Merging rounds, and ordering their tables so that bots are launched as seldom as possible."""

import math

import numpy as np

from croupier_tournament.schedule.tables import Tables

_MAX_ROUNDS, _MAX_DEALT_ROUNDS = 1000, 50
# When there are more bots than may run at once, every round launches each bot several times, so
# such a league gets fewer and larger rounds. The threshold is a constant, and not the league's
# `processes`, so that changing that setting changes no result.
_MANY_BOTS, _MAX_ROUNDS_WITH_MANY_BOTS = 48, 8


def arrange_rounds(rounds: list[Tables], bots: int) -> list[Tables]:
    """Merge rounds if there are too many, and order their tables so that neighbours share bots."""
    rounds = [tables for tables in rounds if len(tables)]
    ordered = {id(tables): tables for tables in rounds}  # A long league repeats a few rounds.
    ordered = {key: tables[_z_order(tables)].astype(np.uint16) for key, tables in ordered.items()}
    per_merge = math.ceil(
        len(rounds) / (_MAX_ROUNDS_WITH_MANY_BOTS if bots > _MANY_BOTS else _MAX_ROUNDS)
    )
    merged = [
        np.concatenate([ordered[id(tables)] for tables in rounds[at : at + per_merge]])
        for at in range(0, len(rounds), per_merge or 1)
    ]
    if bots <= _MANY_BOTS:
        return merged
    # Sorting by groups of four bots, and not by single bots, keeps a pair's matches apart, so
    # that consecutive tables keep several bots busy.
    return [tables[_z_order(tables // 4)] for tables in merged]


def dealt_out(rounds: list[Tables], bots: int) -> list[Tables]:
    """Deal tables into new rounds like cards, so that each round is a sample of them all.

    A new version inherits its tables rival by rival, but its first rating needs every rival.
    """
    if not rounds:
        return []
    tables = np.concatenate(rounds)
    count = min(math.ceil(len(tables) / bots), _MAX_DEALT_ROUNDS)
    return [tables[first::count] for first in range(count)]


def _z_order(tables: Tables) -> Tables:
    """Return the indices that sort tables along a Z-order (Morton) curve.

    The sort key interleaves the bits of a table's sorted bot numbers. The curve keeps tables with
    the same bots close together at every scale, so it suits any limit on the bots that run at once.
    """
    in_order = np.sort(tables, axis=1)
    bits = range(int(in_order.max()).bit_length() or 1)
    keys = [(seat >> bit & 1).astype(np.uint8) for bit in bits for seat in in_order.T[::-1]]
    order: Tables = np.lexsort(keys)
    return order
