"""Timing a few matches of one bot."""

import asyncio
import itertools
import time
from collections.abc import Iterator
from typing import NamedTuple

from croupier.bots.entrant import Entrant, OutputSink
from croupier.engine.dice import Secret
from croupier.engine.faults import Fault
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table, one_against
from croupier.rules.ruleset import Ruleset
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.store.rows import MatchRow

_BOT, _RIVAL = range(2)
_FEWEST_MATCHES, _MOST_IN_PLAY = 4, 256
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.25, 5.0
# What SQLite and the schedule add to a row's own values.
_ROW_OVERHEAD = 24


class Timing(NamedTuple):
    """What came of a bot's few matches. A slow bot may have finished none."""

    matches: int
    decisions: int
    """Of all the seats, in those matches."""
    bytes: int
    """What those matches would take in the database."""
    faults: list[Fault]
    start_seconds: float
    seconds: float
    cut_off_after: int
    """If time ran out, the bot's own decisions until then."""


def time_bot(
    bot: Entrant, rival: Entrant, ruleset: Ruleset, settings: MatchSettings, output: OutputSink
) -> Timing:
    """Play a bot against copies of a rival, with dice that no league will use."""
    runner = MatchRunner({_BOT: bot, _RIVAL: rival}, Secret.new(None), settings, output)
    return _Stopwatch(runner, ruleset).run()


class _Stopwatch:
    def __init__(self, runner: MatchRunner, ruleset: Ruleset) -> None:
        self._runner = runner
        self._arena = runner.arena
        self._ruleset = ruleset
        self._matches = self._decisions = self._bytes = self._cut_off_after = 0
        self._faults: list[Fault] = []
        self._launched = self._started = 0.0
        self._is_heard = not runner.arena.timed_players
        self._elapsed = 0.0

    def run(self) -> Timing:
        asyncio.run(self._runner.play_as_ready(self._tables(), self._count))
        return Timing(
            matches=self._matches,
            decisions=self._decisions,
            bytes=self._bytes,
            faults=self._faults,
            start_seconds=self._started - self._launched,
            seconds=self._elapsed,
            cut_off_after=self._cut_off_after,
        )

    def _count(self, match: Match | None) -> None:
        if match is not None:
            self._matches += 1
            self._decisions += match.decisions
            self._bytes += _bytes_of(MatchRow.of(match, 0))
            if fault := match.faults.get(match.table.bots.index(_BOT)):
                self._faults.append(fault)
        answers = sum(each.decisions for each in self._arena.thinking.values())
        if not self._is_heard and (answers or self._faults):
            self._is_heard, self._started = True, time.perf_counter()
        self._elapsed = (
            self._seconds()
        )  # Read here, to leave out the time that the bot takes to exit.
        if self._elapsed > _LONGEST_SECONDS and self._arena.in_play:
            self._cut_off_after = answers
            self._runner.stop()

    def _seconds(self) -> float:
        """Leave out a bot's start. It is launched at its first turn, which may never come."""
        is_starting = not self._is_heard and self._arena.in_play
        return 0 if is_starting else time.perf_counter() - self._started

    def _tables(self) -> Iterator[Table | None]:
        """Put more matches in play as more finish, so that a quick bot gets batches of turns."""
        seats = self._ruleset.seats
        self._launched = self._started = time.perf_counter()  # The server is now listening.
        for number in itertools.count(1):
            while self._arena.in_play > min(self._matches, _MOST_IN_PLAY):
                yield None
            enough = _SHORTEST_SECONDS if number > _FEWEST_MATCHES else _LONGEST_SECONDS
            if self._seconds() > enough:
                return
            yield Table(number, number, self._ruleset, one_against(_BOT, _RIVAL, seats, number))


def _bytes_of(row: MatchRow) -> int:
    return _ROW_OVERHEAD + sum(len(value) for value in row if isinstance(value, str | bytes))
