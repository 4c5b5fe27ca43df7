"""One bot's faults in one ruleset, and the rules that turn them into suspensions.

The rules look only at the order of matches within a pairing. So the verdict does not depend on when
each bot was handed in, nor on the order in which matches happen to finish.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from croupier.engine.faults import FAULTS_IN_A_ROW, Cause
from croupier_tournament.schedule.tables import Tables
from croupier_tournament.store.rows import CAUSES
from croupier_tournament.store.suspension import Reason, Suspension

_Flags = NDArray[np.bool_]
_TIMEOUT, _FORFEIT = CAUSES.index(Cause.TIMEOUT), CAUSES.index(Cause.SUSPENSION)


class MatchFacts(NamedTuple):
    """Facts about every scheduled match. The arrays are indexed by match number."""

    is_stored: _Flags
    is_void: _Flags
    is_from_format_1: _Flags
    """Whether the stored result was played under the first format's rules for suspension."""
    had_a_turn: Callable[[int, int], bool]
    """Tells, from a stored match's number and a side, whether that side made any decision."""


class FaultRecord:
    """A bot's scheduled matches that count, in order, and the fault that it had in each."""

    def __init__(
        self, ruleset: int, bot: int, numbers: NDArray[np.int64], tables: Tables, opening: _Flags
    ) -> None:
        self.suspensions: list[Suspension] = []
        self.opening = frozenset(numbers[opening].tolist())
        """The numbers of the bot's opening matches, which it never forfeits."""
        self._ruleset, self._bot = ruleset, bot
        self._numbers, self._tables, self._is_opening = numbers, tables, opening
        self._causes = np.zeros(len(numbers), np.uint8)  # Indices into CAUSES.
        self._must_forfeit = np.zeros(len(numbers), bool)
        self._faults_changed = False
        self._judged_on: tuple[object, ...] = ()
        # With one seat, all of a bot's matches are one pairing, which is filed under its own id.
        rivals = np.setdiff1d(tables, [bot]).tolist() or [bot]
        self._pairings = {rival: np.flatnonzero((tables == rival).any(axis=1)) for rival in rivals}

    def note(self, match: int, cause: str) -> None:
        """Note the bot's fault in a match."""
        self._causes[self._numbers.searchsorted(match)] = CAUSES.index(cause)
        self._faults_changed |= cause != Cause.SUSPENSION

    def forget(self, matches: Sequence[int]) -> None:
        """Forget any faults in matches whose results have been removed."""
        self._causes[np.isin(self._numbers, matches)] = 0
        self._faults_changed = True

    def judge(self, facts: MatchFacts, timeouts: int) -> None:
        """Work out the suspensions. A void match is evidence of nothing, and is passed over."""
        is_void = facts.is_void[self._numbers]
        has_result = facts.is_stored[self._numbers] & ~is_void
        evidence = np.count_nonzero(has_result & self._is_opening), np.count_nonzero(is_void)
        if not self._faults_changed and evidence == self._judged_on:
            return
        self._faults_changed, self._judged_on = False, evidence
        has_fault = (self._causes != 0) & (self._causes != _FORFEIT)
        found = [
            *self._for_its_opening(has_fault, has_result, facts),
            *self._for_streaks(has_fault, is_void),
            *self._for_timeouts(timeouts),
        ]
        needed: list[Suspension] = []
        for each in sorted(found, key=lambda each: (each.after, len(each.rivals))):
            if not any(set(earlier.rivals) <= set(each.rivals) for earlier in needed):
                needed.append(each)
        if needed != self.suspensions:
            self.suspensions = needed
            self._must_forfeit[:] = False
            for each in needed:
                self._must_forfeit[self._covered_by(each)] = True
            self._must_forfeit &= ~self._is_opening

    def wrong_matches(self, facts: MatchFacts) -> NDArray[np.int64]:
        """Return the stored matches that the bot played and should have forfeited, or the reverse.

        A result from format 1 stands, unless it is a forfeit that nothing now justifies.
        """
        has_forfeited = self._causes == _FORFEIT
        stands = ~has_forfeited | any(each.reason is Reason.OPENING for each in self.suspensions)
        is_exempt = stands & facts.is_from_format_1[self._numbers]
        is_wrong = (has_forfeited != self._must_forfeit) & ~is_exempt
        return self._numbers.compress(is_wrong & facts.is_stored[self._numbers])

    def _for_its_opening(
        self, has_fault: _Flags, has_result: _Flags, facts: MatchFacts
    ) -> Iterator[Suspension]:
        """Suspend a bot that has faulted in all of its opening matches so far, and in ten or more.

        One clean opening match lifts this, so a few rivals cannot provoke it. A match that ended
        before the bot's first turn is not a clean one.
        """
        faults = np.flatnonzero(self._is_opening & has_fault)
        others = np.flatnonzero(self._is_opening & has_result & (self._causes == 0))
        seats = (self._tables[others] == self._bot).argmax(axis=1)
        were_clean = map(facts.had_a_turn, self._numbers[others].tolist(), seats.tolist())
        if len(faults) >= FAULTS_IN_A_ROW and not any(were_clean):
            yield self._suspension(Reason.OPENING, faults)

    def _for_streaks(self, has_fault: _Flags, is_void: _Flags) -> Iterator[Suspension]:
        """Suspend a bot from each pairing in which it has faulted in ten consecutive matches."""
        span = FAULTS_IN_A_ROW - 1
        for scheduled in self._pairings.values():
            meetings = scheduled[~is_void[scheduled]]
            faults = np.flatnonzero(has_fault[meetings])
            for first in faults[:-span][faults[span:] - faults[:-span] == span][:1]:
                yield self._suspension(Reason.STREAK, meetings[first : first + FAULTS_IN_A_ROW])

    def _for_timeouts(self, budget: int) -> Iterator[Suspension]:
        """Suspend a bot from each pairing whose budget of timeouts it has spent.

        With more than two seats, a timeout counts against every rival at the table until one of
        those budgets is spent, and then against none of the others.
        """
        unspent: dict[int, list[int]] = {rival: [] for rival in self._pairings}
        for at in np.flatnonzero(self._causes == _TIMEOUT).tolist():
            for rival in sorted(unspent.keys() & self._tables[at].tolist()):
                unspent[rival].append(at)
                if len(spent := unspent[rival]) == budget:
                    yield self._suspension(Reason.TIMEOUTS, np.array(spent))
                    unspent = {
                        id: [n for n in own if n not in spent] for id, own in unspent.items()
                    }
                    break

    def _suspension(self, reason: Reason, faults: NDArray[np.intp]) -> Suspension:
        """Suspend the bot against the rivals that were seated at every one of these faults.

        So a rival that provokes the faults can cost the bot no match in which it has no seat.
        """
        common = reduce(np.intersect1d, self._tables[faults], self._tables[faults[0]])
        rivals = tuple(np.setdiff1d(common, [self._bot]).tolist())
        numbers = tuple(self._numbers[faults].tolist())
        return Suspension(self._ruleset, self._bot, rivals, reason, numbers)

    def _covered_by(self, suspension: Suspension) -> NDArray[np.intp]:
        meetings = [self._pairings[rival] for rival in suspension.rivals]
        seated = reduce(np.intersect1d, meetings) if meetings else np.arange(len(self._numbers))
        return seated[self._numbers[seated] > suspension.after]
