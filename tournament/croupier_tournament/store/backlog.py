"""The backlog: which of the scheduled matches are stored, and which are still to be played."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier_tournament.schedule.round import Round
from croupier_tournament.schedule.tables import Tables
from croupier_tournament.store.queries import Store


class UnplayedTables(NamedTuple):
    """The tables of one round that are still to be played."""

    ruleset: int
    numbers: Tables
    deals: Tables
    tables: Tables


def select_tables(pending: UnplayedTables, which: slice | np.ndarray) -> UnplayedTables:
    """Return the tables that `which` selects. It is a slice, a mask or an array of indices."""
    ruleset, *columns = pending
    return UnplayedTables(ruleset, *(column[which] for column in columns))


class Backlog:
    """The schedule, with flags that are indexed by match number.

    A match is owed if all of its bots can play and it has no stored result. An owed match is due
    until it is handed out, and again if it comes back without a result.
    """

    def __init__(self, store: Store, bots: Collection[int]) -> None:
        """`bots` holds the ids of the bots that can play in this run."""
        self.rounds: list[Round] = []
        self.returns = 0
        """How many times matches have become due again, or for the first time in a later round."""
        self.total = self.owed = 0
        """How many matches this run has to play in all, and how many of those are still owed."""
        self._store = store
        self._order: list[int] = []
        self._can_play = np.zeros(2**16, bool)
        self._can_play[list(bots)] = True
        flags = np.zeros((5, 1), bool)  # There is no match 0.
        self.is_stored, self._is_playable, self._is_owed, self._is_due, self._is_this_runs = flags
        self._settled: int | None = None
        self.read_new_rounds()

    def read_new_rounds(self) -> None:
        """Add the rounds that have been scheduled since the last call. `is_stored` is replaced."""
        first = len(self.is_stored)
        rounds = [each for each in self._store.rounds(first) if each.first_match >= first]
        if not rounds:
            return
        is_stored, is_playable = np.zeros((2, rounds[-1].numbers.stop), bool)
        listed = self._store.listed_rulesets()
        for round in rounds:
            span = slice(round.numbers.start, round.numbers.stop)
            is_playable[span] = self._can_play[round.tables].all(axis=1) & (round.ruleset in listed)
            stored = self._store.played_among(round.first_match, len(round.tables))
            is_stored[span if len(stored) == len(round.tables) else list(stored)] = True
        is_owed = is_playable[first:] & ~is_stored[first:]
        self.is_stored = np.append(self.is_stored, is_stored[first:])
        self._is_playable = np.append(self._is_playable, is_playable[first:])
        self._is_owed = np.append(self._is_owed, is_owed)
        self._is_due = np.append(self._is_due, is_owed)
        self._is_this_runs = np.append(self._is_this_runs, is_owed)
        self._order += range(len(self.rounds), len(self.rounds) + len(rounds))
        self.rounds += rounds
        self.total += (added := int(np.count_nonzero(is_owed)))
        self.owed += added
        self.returns += 1

    @property
    def settled(self) -> int:
        """How many of this run's matches are stored and come before every match that is owed."""
        if self._settled is None:
            first_owed = self._is_owed.argmax() if self.owed else len(self._is_owed)
            self._settled = self.count_up_to(int(first_owed) - 1)
        return self._settled

    @property
    def has_tables_out(self) -> bool:
        """Whether some table has been handed out, and has neither a result nor come back."""
        return bool((self._is_owed & ~self._is_due).any())

    def count_up_to(self, match: int) -> int:
        """Count this run's matches, stored or not, up to and including this one."""
        return int(np.count_nonzero(self._is_this_runs[: match + 1]))

    def due(self, index: int) -> UnplayedTables:
        """Return the tables that are due in the round that has this place in the order of play."""
        round = self.rounds[self._order[index]]
        at = np.flatnonzero(self._is_due[round.numbers.start : round.numbers.stop])
        deals = round.deals[at] if len(at) else at
        return UnplayedTables(round.ruleset, at + round.first_match, deals, round.tables[at])

    def share_evenly(self) -> None:
        """Order the rounds by fair queuing, so that each version of a bot gets an equal share.

        A round belongs to the newest bot in it, for whom it was scheduled. So a new version plays
        at once, and a team that keeps replacing its bot has only one share. Call this before any
        table is handed out, and only for a run that has no deadline.
        """
        queued: Counter[int] = Counter()
        turns = {}
        for index in range(len(self.rounds)):
            tables = self.due(index).tables
            newest = int(tables.max(initial=0))
            turns[index] = queued[newest], -newest
            queued[newest] += len(tables)
        self._order.sort(key=turns.__getitem__)

    def hand_out(self, tables: UnplayedTables) -> UnplayedTables:
        """Mark tables as no longer due, and return them."""
        self._is_due[tables.numbers] = False
        return tables

    def give_back(self, numbers: NDArray[np.integer] | Sequence[int]) -> None:
        """Make due again those of these matches that are still owed."""
        numbers = np.asarray(numbers, np.int64)
        if len(owed := numbers[self._is_owed[numbers]]):
            self._is_due[owed] = True
            self.returns += 1

    def store(self, numbers: Sequence[int]) -> None:
        """Note that these matches, which were owed, have been stored."""
        at = np.array(numbers, np.int64)
        self.is_stored[at], self._is_owed[at], self._is_due[at] = True, False, False
        self.owed -= len(at)
        self._settled = None

    def unstore(self, numbers: Sequence[int]) -> None:
        """Note that the results of these matches have been removed, so that they are due again."""
        at = np.array(numbers, np.int64)
        self.is_stored[at] = False
        at = at[self._is_playable[at]]
        self.total += int(np.count_nonzero(~self._is_this_runs[at]))
        self.owed += len(at)
        self._is_owed[at] = self._is_this_runs[at] = True
        self._settled = None
        self.give_back(at)
