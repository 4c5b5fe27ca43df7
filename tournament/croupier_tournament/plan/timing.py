"""Timing a few matches of one bot."""

import itertools
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from croupier.bots.entrant import Entrant, OutputSink
from croupier.engine.dice import Secret
from croupier.engine.faults import Fault
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table, one_against
from croupier.rules.ruleset import Ruleset
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.run.kept_bots import KeptBots
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.store.rows import MatchRow

_BOT, _RIVAL = range(2)
_MIN_MATCHES, _LARGEST_SHARE = 4, 0.25
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.25, 5.0
# The bytes that SQLite and the schedule add to each match, beyond the values in its row.
_ROW_OVERHEAD = 24


class Timing(NamedTuple):
    """The measurements from one bot's trial. A slow bot may have finished no match."""

    matches: int
    decisions: int
    """The decisions of all the seats in the finished matches."""
    bytes: int
    """The space that the finished matches would take in the database."""
    faults: list[Fault]
    start_seconds: float
    seconds: float
    decisions_at_timeout: int
    """The bot's own decisions so far if the trial ran out of time, and otherwise 0."""


class Trial(NamedTuple):
    """The terms on which bots are timed at one ruleset."""

    ruleset: Ruleset
    rival: Entrant
    matches: float
    """How many matches the league has for a bot. A trial plays only a small share of them."""
    turns_at_once: int


def time_bot(
    bot: Entrant, trials: Sequence[Trial], settings: MatchSettings, output: OutputSink
) -> Iterator[Timing]:
    """Play a bot against copies of each trial's rival, with dice that no league will use.

    A launched bot is started once for all of the trials.
    """
    rulesets = dict(enumerate(trial.ruleset for trial in trials))
    lineup = Lineup(Secret.new(None), rulesets, {_BOT: bot}, settings)
    generation = 0
    with KeptBots(lineup, output, processes=1) as kept:
        for trial in trials:
            bots, pool = {_BOT: bot, _RIVAL: trial.rival}, kept.pool_for(generation)
            runner = MatchRunner(bots, Secret.new(None), settings, pool=pool)
            yield _Stopwatch(runner, trial).run(kept)
            generation += bool(runner.arena.in_play)  # The bot still has state for these matches.


class _Stopwatch:
    """Runs one trial, and times the bot's start-up separately from its play."""

    def __init__(self, runner: MatchRunner, trial: Trial) -> None:
        self._runner = runner
        self._arena = runner.arena
        self._trial = trial
        self._matches = self._decisions = self._bytes = self._decisions_at_timeout = 0
        self._faults: list[Fault] = []
        self._launched = self._started = 0.0
        self._has_started = not runner.arena.timed_players
        self._elapsed = 0.0

    def run(self, bots: KeptBots) -> Timing:
        bots.run(self._runner.play_as_ready(self._tables(), self._count))
        return Timing(
            matches=self._matches,
            decisions=self._decisions,
            bytes=self._bytes,
            faults=self._faults,
            start_seconds=self._started - self._launched,
            seconds=self._elapsed,
            decisions_at_timeout=self._decisions_at_timeout,
        )

    def _count(self, match: Match | None) -> None:
        if match is not None:
            self._matches += 1
            self._decisions += match.decisions
            self._bytes += _bytes_of(MatchRow.of(match, 0))
            if fault := match.faults.get(match.table.bots.index(_BOT)):
                self._faults.append(fault)
        answers = sum(each.decisions for each in self._arena.thinking.values())
        if not self._has_started and (answers or self._faults):
            self._has_started, self._started = True, time.perf_counter()
        # The clock is read here, to leave out the time that the bot takes to exit.
        self._elapsed = self._seconds()
        if self._elapsed > _LONGEST_SECONDS and self._arena.in_play:
            self._decisions_at_timeout = answers
            self._arena.stop()

    def _seconds(self) -> float:
        """Return the time spent in play, leaving out the bot's start-up.

        A bot is launched at its first turn, which may never come in a game without decisions.
        """
        is_starting = not self._has_started and self._arena.in_play
        return 0 if is_starting else time.perf_counter() - self._started

    def _tables(self) -> Iterator[Table | None]:
        """Yield tables until the trial is long enough, and None while enough are in play.

        More matches are kept in play as more finish, so that a fast bot gets batches of turns.
        """
        self._launched = self._started = time.perf_counter()  # The server is now listening.
        ruleset, _, matches, turns_at_once = self._trial
        for number in itertools.count(1):
            while len(self._arena.in_play) > min(self._matches, turns_at_once):
                yield None
            enough = _SHORTEST_SECONDS if number > _MIN_MATCHES else _LONGEST_SECONDS
            is_share_played = self._has_started and number > max(matches * _LARGEST_SHARE, 1)
            if is_share_played or self._seconds() > enough:
                return
            yield Table(number, number, ruleset, one_against(_BOT, _RIVAL, ruleset, number))


def _bytes_of(row: MatchRow) -> int:
    return _ROW_OVERHEAD + sum(len(value) for value in row if isinstance(value, str | bytes))
