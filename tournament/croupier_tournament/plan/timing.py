"""Timing a few matches of one bot."""

import itertools
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink
from croupier.engine.dice import Secret
from croupier.engine.faults import Fault
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table, one_against
from croupier.match.thinking_time import ThinkingTime
from croupier.rules.ruleset import Ruleset
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.run.kept_bots import KeptBots
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.store.rows import MatchRow

_BOT = 0  # The rivals' ids count from 1.
_MIN_MATCHES, _LARGEST_SHARE = 4, 0.25
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.25, 5.0
_BATCH_SECONDS = 0.02  # A quick bot is given as many turns at once as it answers in this time.
# The bytes that SQLite and the schedule add to each match, beyond the values in its row.
_ROW_OVERHEAD = 24


@dataclass
class Timing:
    """The measurements from one bot's trial. A slow bot may have finished no match."""

    matches: int = 0
    decisions: int = 0
    """The decisions of all the seats in the finished matches."""
    bytes: int = 0
    """The space that the finished matches would take in the database."""
    faults: list[Fault] = field(default_factory=list)
    start_seconds: float = 0.0
    seconds: float = 0.0
    decisions_at_timeout: int = 0
    """The bot's own decisions so far if it finished no match, and otherwise 0."""

    def add(self, match: Match) -> None:
        """Count a finished match."""
        row = MatchRow.of(match, 0)
        self.matches += 1
        self.decisions += match.decisions
        self.bytes += _ROW_OVERHEAD + sum(len(v) for v in row if isinstance(v, str | bytes))
        if fault := match.faults.get(match.table.bots.index(_BOT)):
            self.faults.append(fault)


class Trial(NamedTuple):
    """The terms on which bots are timed at one ruleset."""

    ruleset: Ruleset
    rival: Entrant
    matches: float
    """How many matches the league has for a bot. A trial plays only a small share of them."""
    turns_at_once: int


def time_bot(
    bot: Entrant, trials: Sequence[Trial], settings: MatchSettings, output: OutputSink
) -> list[Timing]:
    """Play a bot against copies of each trial's rival, with dice that no league will use.

    A launched bot is started once. It plays all the rulesets of a game together, because in a run
    their turns would share its batches too.
    """
    rulesets = dict(enumerate(trial.ruleset for trial in trials))
    lineup = Lineup(Secret.new(None), rulesets, {_BOT: bot}, settings)
    timings: dict[Ruleset, Timing] = {}
    generation = 0
    with KeptBots(lineup, output, processes=1) as kept:
        while waiting := [trial for trial in trials if trial.ruleset not in timings]:
            together = [each for each in waiting if each.ruleset.game == waiting[0].ruleset.game]
            by_rival = dict(enumerate(together if isinstance(bot, LaunchedBot) else waiting[:1], 1))
            bots = {_BOT: bot} | {id: trial.rival for id, trial in by_rival.items()}
            runner = MatchRunner(bots, Secret.new(None), settings, pool=kept.pool_for(generation))
            timings |= _Stopwatch(runner, by_rival).run(kept)
            generation += bool(runner.arena.in_play)  # The bot still has state for these matches.
    return [timings[trial.ruleset] for trial in trials]


class _Stopwatch:
    """Runs some trials together, and times the bot's start-up separately from its play."""

    def __init__(self, runner: MatchRunner, trials: dict[int, Trial]) -> None:
        """`trials` is keyed by the id of each one's rival."""
        self._runner = runner
        self._arena = runner.arena
        self._trials = trials
        self._timings: defaultdict[Ruleset, Timing] = defaultdict(Timing)
        self._finished = 0
        self._thinking = ThinkingTime()
        self._launched = self._started = 0.0
        self._has_started = not runner.arena.timed_players
        self._elapsed = 0.0

    def run(self, bots: KeptBots) -> dict[Ruleset, Timing]:
        """Return the timing of each ruleset that finished a match, or else of the first.

        The time is shared among the matches in proportion to their decisions.
        """
        bots.run(self._runner.play_as_ready(self._tables(), self._count))
        start_seconds = self._started - self._launched
        if not self._finished:
            timing = Timing(start_seconds=start_seconds, seconds=self._elapsed)
            timing.decisions_at_timeout = self._thinking.decisions
            return {self._trials[1].ruleset: timing}
        work = sum(each.matches + each.decisions for each in self._timings.values())
        work += sum(match.decisions for match in self._arena.in_play)
        for timing in self._timings.values():
            timing.start_seconds = start_seconds
            timing.seconds = self._elapsed * (timing.matches + timing.decisions) / work
        return self._timings

    def _count(self, match: Match | None) -> None:
        if match is not None:
            self._finished += 1
            self._timings[match.ruleset].add(match)
        self._thinking = ThinkingTime.total(self._arena.thinking.values())
        if not self._has_started and (self._thinking.decisions or (match and match.faults)):
            self._has_started, self._started = True, time.perf_counter()
        # The clock is read here, to leave out the time that the bot takes to exit.
        self._elapsed = self._seconds()
        if self._elapsed > _LONGEST_SECONDS and self._arena.in_play:
            self._arena.stop()

    def _seconds(self) -> float:
        """Return the time spent in play, leaving out the bot's start-up.

        A bot is launched at its first turn, which may never come in a game without decisions.
        """
        is_starting = not self._has_started and self._arena.in_play
        return 0 if is_starting else time.perf_counter() - self._started

    def _tables(self) -> Iterator[Table | None]:
        """Yield tables until the trials are long enough, and None while enough are in play."""
        self._launched = self._started = time.perf_counter()  # The server is now listening.
        fewest = max(_MIN_MATCHES, len(self._trials))
        for number, (rival, trial, rotation) in enumerate(self._rotations(), 1):
            while len(self._arena.in_play) > min(self._batch_size(), trial.turns_at_once):
                yield None
            if self._seconds() > (_SHORTEST_SECONDS if number > fewest else _LONGEST_SECONDS):
                return
            bots = one_against(_BOT, rival, trial.ruleset, rotation)
            yield Table(number, number, trial.ruleset, bots)

    def _rotations(self) -> Iterator[tuple[int, Trial, int]]:
        """Go round the trials, until each has had its share of the league's matches."""
        for rotation in itertools.count(1):
            # A bot that has not been launched may yet be, if its game only seldom has a decision.
            is_unlaunched = not (self._has_started or self._arena.in_play)
            due = [
                (rival, trial, rotation)
                for rival, trial in self._trials.items()
                if rotation <= max(trial.matches * _LARGEST_SHARE, 1) or is_unlaunched
            ]
            if not due:
                return
            yield from due

    def _batch_size(self) -> float:
        """Allow more matches in play as more finish, and many at once for a bot that is quick."""
        decisions, seconds = self._thinking.decisions, self._thinking.seconds
        return max(self._finished, seconds and _BATCH_SECONDS * decisions / seconds)
