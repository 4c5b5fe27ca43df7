"""Finding the scheduled matches that have no stored result."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from croupier_tournament.schedule.tables import Tables
from croupier_tournament.store.queries import Store


class UnplayedTables(NamedTuple):
    """The tables of one round that are still to be played."""

    ruleset: int
    numbers: Tables
    deals: Tables
    tables: Tables


def unplayed(
    store: Store, entered: Collection[int], from_match: int = 1
) -> Iterator[UnplayedTables]:
    """Yield, in order, the scheduled tables of entered bots that have no stored match."""
    is_entered = np.zeros(2**16, bool)
    is_entered[list(entered)] = True
    for round in store.rounds(from_match):
        played = store.played_among(round.first_match, len(round.tables))
        if len(played) < len(round.tables):
            numbers = np.arange(round.numbers.start, round.numbers.stop)
            due = np.asarray(is_entered[round.tables].all(axis=1))
            due[np.array(played, int) - round.first_match] = False
            yield UnplayedTables(round.ruleset, numbers[due], round.deals[due], round.tables[due])


def count_unplayed(store: Store, entered: Collection[int]) -> int:
    """Count the scheduled tables of entered bots that have no stored match."""
    return sum(len(each.numbers) for each in unplayed(store, entered))


def select_tables(pending: UnplayedTables, which: slice | np.ndarray) -> UnplayedTables:
    """Return the tables that `which` selects. It is a slice, a mask or an array of indices."""
    ruleset, *columns = pending
    return UnplayedTables(ruleset, *(column[which] for column in columns))
