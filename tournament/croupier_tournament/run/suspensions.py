"""Keeping a league's suspensions, and its forfeits, in line with the results that count.

Suspensions are a function of the stored matches, and are worked out again whenever those change.
Matches finish in any order, so one may be played before its bot's suspension is known, or forfeited
for faults that later stop counting. Such a result is removed, and the match is played again. A
league therefore ends with the same results however it got there.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.engine.faults import Cause
from croupier.engine.steps import Chose
from croupier_tournament.run.fault_record import FaultRecord, MatchFacts
from croupier_tournament.schedule.opening import Openings
from croupier_tournament.schedule.tables import Tables
from croupier_tournament.store.backlog import Backlog
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.suspension import Suspension


class Forfeits(NamedTuple):
    """The suspensions in force, in a form that can be sent to a worker."""

    by_bot: Mapping[tuple[int, int], tuple[Sequence[Suspension], frozenset[int]]] = {}
    """Each suspended bot's suspensions and opening matches, by ruleset's id and bot's id."""

    @property
    def suspensions(self) -> list[Suspension]:
        """Every bot's suspensions."""
        return [each for own, _ in self.by_bot.values() for each in own]

    def seats(self, ruleset: int, match: int, bots: Sequence[int]) -> tuple[int, ...]:
        """Return the seats that are forfeited in a match."""
        seats = []
        for seat, bot in enumerate(bots):
            suspensions, opening = self.by_bot.get((ruleset, bot), ((), ()))
            if match not in opening and any(each.covers(match, bots) for each in suspensions):
                seats.append(seat)
        return tuple(seats)


class Suspensions:
    """Follows the faults of every bot, and finds the stored matches that must be played again."""

    def __init__(self, store: Store, backlog: Backlog, timeouts_a_pairing: int) -> None:
        self.forfeits = Forfeits()
        self._reader = ReplayReader(store)
        self._backlog = backlog
        self._timeouts = timeouts_a_pairing
        is_stored = backlog.is_stored
        from_format_1 = is_stored & store.format_1_matches(len(is_stored))
        self._facts = MatchFacts(
            is_stored, np.zeros_like(is_stored), from_format_1, self._had_a_turn
        )
        self._fields = {id: store.field(each.info) for id, each in store.rulesets().items()}
        # Opening matches depend on the whole schedule, so a later round could undo an earlier one.
        self._has_openings = not store.format_states()
        self._schedule = cache(self._read_schedule)
        self._records: dict[tuple[int, int], FaultRecord] = {}
        self.note(store.irregular_matches())

    def note(self, rows: Iterable[MatchRow]) -> None:
        """Note the faults in matches that have been stored."""
        for row in rows:
            if row.faults or not row.places:
                bots = json.loads(row.bots)
                self._facts.is_void[row.id] = not row.places
                if self._fields[row.ruleset].keys() >= set(bots):
                    forfeits = dict.fromkeys(row.forfeits(), Cause.SUSPENSION)
                    for seat, cause in (dict(enumerate(row.causes())) or forfeits).items():
                        if cause:
                            self._record(row.ruleset, bots[seat]).note(row.id, cause)

    def settle(self) -> list[int]:
        """Bring `forfeits` up to date, and return the stored matches that disagree with it.

        Those go back into the backlog, and the caller must remove their results.
        """
        removed: list[int] = []
        facts, records = self._facts, self._records.values()
        while True:
            wrong: set[int] = set()
            for record in records:
                record.judge(facts, self._timeouts)
                wrong.update(record.wrong_matches(facts).tolist())
            if not wrong:
                break
            # These matches may have held the faults behind other suspensions, so judge again.
            removed += (matches := sorted(wrong))
            self._backlog.unstore(matches)
            facts.is_void[matches] = facts.is_from_format_1[matches] = False
            for record in records:
                record.forget(matches)
        self.forfeits = Forfeits(
            {key: (r.suspensions, r.opening) for key, r in self._records.items() if r.suspensions}
        )
        return removed

    def _had_a_turn(self, match: int, side: int) -> bool:
        [row] = self._reader.rows(match)
        seats = self._reader.rulesets[row.ruleset].info.sides[side]
        with self._reader.reporting_damage(row):
            steps = self._reader.replay(row).steps
        return any(isinstance(step, Chose) and step.seat in seats for step in steps)

    def _record(self, ruleset: int, bot: int) -> FaultRecord:
        """Return a bot's record. It is made at the bot's first fault, and most bots have none."""
        if (ruleset, bot) not in self._records:
            numbers, tables, openings = self._schedule(ruleset)
            own = (tables == bot).any(axis=1)
            opening = openings.of(bot) if self._has_openings else np.zeros(own.sum(), bool)
            record = FaultRecord(ruleset, bot, numbers[own], tables[own], opening)
            self._records[ruleset, bot] = record
        return self._records[ruleset, bot]

    def _read_schedule(self, ruleset: int) -> tuple[NDArray[np.int64], Tables, Openings]:
        """Return the numbers and the tables of a ruleset's matches that count, and its openings."""
        rounds = [each for each in self._backlog.rounds if each.ruleset == ruleset]
        numbers = np.concatenate([np.arange(r.numbers.start, r.numbers.stop) for r in rounds])
        tables = np.concatenate([each.tables for each in rounds])
        field = self._fields[ruleset]
        counts = np.isin(tables, list(field)).all(axis=1)
        openings = Openings(tables[counts], list(field), sum(bot.staff for bot in field.values()))
        return numbers[counts], tables[counts], openings
