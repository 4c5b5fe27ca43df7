"""Scheduling a league round by round, when its format decides each round from the results."""

from collections.abc import Iterator

import numpy as np

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.formats import MatchResult
from croupier.plugins.host import Host
from croupier_tournament.league.format_calls import FormatCalls
from croupier_tournament.league.format_results import is_finished, round_results
from croupier_tournament.schedule.round import Round
from croupier_tournament.store.format_state import FormatState
from croupier_tournament.store.queries import Store

_MOST_VOID_ROUNDS = 3


class FormatRounds:
    """One ruleset's rounds. All of its progress is in the store, so it can be made again."""

    def __init__(self, store: Store, host: Host, id: int, state: FormatState) -> None:
        """Raise InputError if no plugin has the format."""
        ruleset, bots = store.rulesets()[id].info, store.bots()
        field = [bots[bot].name for bot in state.bots]
        self.state = state
        self._calls = FormatCalls(host.find("format", state.format), state.options, ruleset, field)
        self._store, self._id = store, id
        self._rounds = [round for round in store.rounds() if round.ruleset == id]
        self._results: list[tuple[MatchResult, ...]] = []
        self._rounds_before = len(self._rounds)

    def advance(self) -> None:
        """If the last round is finished, store the format's next round, ranks and series.

        Call this in a transaction. After an InputError from any ruleset's format, roll that back
        and discard this object.
        """
        if self.state.is_over or len(results := self._finished_rounds()) < len(self._rounds):
            return
        self._check_not_always_void()
        tables = self._tables_after(results)
        self.state = self._calls.state_after(self.state, results, is_over=not len(tables))
        self._store.set_format_state(self._id, self.state)
        if len(tables):
            self._rounds.append(self._store.add_round(Round(0, self._id, tables)))
            ruleset = str(self._calls.ruleset)
            get_logger().info(
                "scheduled", ruleset=ruleset, round=len(self._rounds), matches=len(tables)
            )

    def discrepancies(self) -> Iterator[str]:
        """Ask the format everything again, and say how what is stored differs from its answers."""
        results, format = self._finished_rounds(), f"format `{self.state.format}`"
        for index, round in enumerate(self._rounds):
            is_due = index <= len(results)
            if not (is_due and np.array_equal(self._tables_after(results[:index]), round.tables)):
                yield f"{format} does not give the round that begins with match {round.first_match}"
                return
        is_over = self.state.is_over
        if is_over and (len(results) < len(self._rounds) or len(self._tables_after(results))):
            yield f"the league is marked as over, but {format} has more matches to play"
        elif is_over or self._rounds:
            known = results[: len(self._rounds) - (not is_over)]
            if self._calls.state_after(self.state, known, is_over=is_over) != self.state:
                yield f"the stored ranks or series are not those that {format} gives"

    def _finished_rounds(self) -> tuple[tuple[MatchResult, ...], ...]:
        for round in self._rounds[len(self._results) :]:
            if not is_finished(self._store, round):
                break
            self._results.append(round_results(self._store, self._calls.ruleset, round))
        return tuple(self._results)

    def _tables_after(self, results: tuple[tuple[MatchResult, ...], ...]) -> np.ndarray:
        seeds = np.array(self._calls.next_tables(results), np.intp)
        return np.array(self.state.bots, np.uint16)[seeds]

    def _check_not_always_void(self) -> None:
        """Stop a format that would play a void match again for ever. A later run tries again."""
        latest = self._results[self._rounds_before :][-_MOST_VOID_ROUNDS:]
        if len(latest) == _MOST_VOID_ROUNDS and not any(r.places for each in latest for r in each):
            raise InputError(
                f"{self._calls.ruleset} failed in every match of {_MOST_VOID_ROUNDS} rounds, such"
                f" as match {latest[-1][0].match}; fix its plugin, and run again to carry on"
            )
