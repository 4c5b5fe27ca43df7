"""Timing a few matches of one bot."""

import asyncio
import itertools
import time
from collections.abc import Iterator
from contextlib import aclosing
from typing import NamedTuple

from croupier.bots.entrant import Entrant, OutputSink
from croupier.engine.dice import Secret
from croupier.engine.faults import Fault
from croupier.match.arena import Arena, open_arena
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.rules.ruleset import Ruleset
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

    async def play() -> Timing:
        async with open_arena(
            {_BOT: bot, _RIVAL: rival}, Secret.new(None), settings, output
        ) as arena:
            return await _Stopwatch(arena, ruleset).run()

    return asyncio.run(play())


class _Stopwatch:
    def __init__(self, arena: Arena, ruleset: Ruleset) -> None:
        self._arena = arena
        self._ruleset = ruleset
        self._matches = 0
        self._launched = self._started = time.perf_counter()
        self._is_heard = not arena.timed_players

    async def run(self) -> Timing:
        decisions = size = cut_off_after = 0
        faults: list[Fault] = []
        async with aclosing(self._arena.play_freely(self._tables())) as matches:
            async for match in matches:
                if match is not None:
                    self._matches += 1
                    decisions += match.decisions
                    size += _bytes_of(MatchRow.of(match, 0))
                    fault = match.faults.get(match.table.bots.index(_BOT))
                    faults += [fault] if fault else []
                answers = sum(each.decisions for each in self._arena.thinking.values())
                if not self._is_heard and (answers or faults):
                    self._is_heard, self._started = True, time.perf_counter()
                if self._seconds() > _LONGEST_SECONDS and self._arena.in_play:
                    cut_off_after = answers
                    break
        start = self._started - self._launched
        return Timing(self._matches, decisions, size, faults, start, self._seconds(), cut_off_after)

    def _seconds(self) -> float:
        """Leave out a bot's start. It is launched at its first turn, which may never come."""
        is_starting = not self._is_heard and self._arena.in_play
        return 0 if is_starting else time.perf_counter() - self._started

    def _tables(self) -> Iterator[Table | None]:
        """Put more matches in play as more finish, so that a quick bot gets batches of turns."""
        seats = self._ruleset.seats
        for number in itertools.count(1):
            while self._arena.in_play > min(self._matches, _MOST_IN_PLAY):
                yield None
            enough = _SHORTEST_SECONDS if number > _FEWEST_MATCHES else _LONGEST_SECONDS
            if self._seconds() > enough:
                return
            bots = tuple(_BOT if seat == number % seats else _RIVAL for seat in range(seats))
            yield Table(number, number, self._ruleset, bots)


def _bytes_of(row: MatchRow) -> int:
    return _ROW_OVERHEAD + sum(len(value) for value in row if isinstance(value, str | bytes))
