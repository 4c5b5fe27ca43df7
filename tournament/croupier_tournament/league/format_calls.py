"""Asking a format for its next round, its ranks and its series, and checking what it answers."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from croupier.errors import InputError, describe_error
from croupier.plugins.formats import Format, MatchResult, Results, Series
from croupier.rules.ruleset import RulesetInfo
from croupier.rules.waits import rank
from croupier.text import counted, printable
from croupier_tournament.store.format_state import FormatState, StoredSeries

MAX_ROUNDS, MAX_MATCHES, MAX_SERIES = 1000, 2_000_000, 20_000
"""The limits for one ruleset, so that a format which never ends is stopped."""


class FormatCalls:
    """Calls one ruleset's format. Whatever it gets wrong is raised as an InputError."""

    def __init__(
        self,
        format: type[Format],
        options: Mapping[str, Any],
        ruleset: RulesetInfo,
        field: Sequence[str],
    ) -> None:
        """`field` has the bots' names from the first seed to the last."""
        self.ruleset, self.field = ruleset, field
        self._format, self._options = format, options
        self._seeds = {name: seed for seed, name in enumerate(field)}

    def check_playable(self) -> None:
        """Raise InputError if the format objects to its field or its options."""
        with self._guarded("objection", ()):
            objection = self._new().objection()
        if objection:
            raise InputError(f"{self.ruleset}: {printable(str(objection), 300)}")

    def first_state(self, bots: list[int], ratings: list[float | None]) -> FormatState:
        """Return the state before any round, given each seed's id and rating in the qualifier."""
        description = inspect.cleandoc(self._format.__doc__ or "")
        options, ranks = dict(self._options), [1] * len(bots)
        return FormatState(self._format.name, description, options, bots, ratings, ranks)

    def next_tables(self, results: Results) -> list[list[int]]:
        """Return the next round's tables, with each bot as its index in the seeding."""
        room = MAX_MATCHES - sum(map(len, results))
        with self._guarded("next_round", results):
            named = self._new().next_round(results)
            tables = list(map(self._table, islice(() if named is None else named, room + 1)))
            if len(tables) > room or (tables and len(results) >= MAX_ROUNDS):
                raise InputError(
                    f"it goes past the limit of {MAX_ROUNDS:,} rounds or {MAX_MATCHES:,} matches"
                )
        return tables

    def state_after(self, state: FormatState, results: Results, *, is_over: bool) -> FormatState:
        """Return a state with the ranks and the series that follow from these results."""
        with self._guarded("rank", results):
            merits = self._new().rank(results)
            if not isinstance(merits, Mapping) or merits.keys() != self._seeds.keys():
                raise InputError("it must return a dict with a merit for each bot in the field")
            ranks = list(rank([merits[bot] for bot in self.field]))
        with self._guarded("series", results):
            listed = list(islice(self._new().series(results), MAX_SERIES + 1))
            if len(listed) > MAX_SERIES:
                raise InputError(f"it goes past the limit of {MAX_SERIES:,} series")
            known = {result.match: result for result in chain(*results)}
            series = [self._series(each, known) for each in listed]
        series.sort(key=lambda each: each.stage)
        return replace(state, ranks=ranks, series=series, is_over=is_over)

    def _new(self) -> Format:
        # A new instance for each call means that a resumed league sees what an unbroken one does.
        sides, rank_by = len(self.ruleset.sides), self.ruleset.rank_by
        return self._format(self.field, sides, rank_by, **self._options)

    def _table(self, bots: Any) -> list[int]:
        sides = len(self.ruleset.sides)
        is_list = isinstance(bots, Sequence) and not isinstance(bots, str)
        if not is_list or len(bots) != sides or len(set(seeds := self._seeds_of(bots))) < sides:
            raise InputError(
                f"the table {bots!r:.100} is impossible, as {self.ruleset.game} needs a list of"
                f" {counted(sides, 'different bot')}"
            )
        return seeds

    def _seeds_of(self, bots: Sequence[Any]) -> list[int]:
        if strangers := [bot for bot in bots if not isinstance(bot, str) or bot not in self._seeds]:
            raise InputError(f"it names {strangers[0]!r:.100}, which is not a bot in the field")
        return [self._seeds[bot] for bot in bots]

    def _series(self, series: Series, known: Mapping[int, MatchResult]) -> StoredSeries:
        wins, scores = (dict.fromkeys(series.bots, 0.0) for _ in range(2))
        for result in series.results:
            if known.get(result.match) != result or not wins.keys() >= set(result.bots):
                raise InputError("a series may hold only the real results of its own bots")
            for bot, win, score in zip(result.bots, result.wins, result.scores, strict=True):
                wins[bot] += win
                scores[bot] += score
        return StoredSeries(
            stage=int(series.stage),
            name=printable(series.name, 100),
            bots=self._seeds_of(series.bots),
            best_of=int(series.best_of),
            matches=[int(result.match) for result in series.results if result.places],
            wins=[round(each, 9) for each in wins.values()],
            scores=[round(each, 9) for each in scores.values()],
            winners=self._seeds_of(series.winners),
            note=printable(series.note, 300),
        )

    @contextmanager
    def _guarded(self, method: str, results: Results) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            when = f"after round {len(results)}" if results else "before the first round"
            raise InputError(
                f"`{method}` of format `{self._format.name}` failed {when}:"
                f" {describe_error(error)}; fix its plugin, and run again to carry on"
            ) from error
