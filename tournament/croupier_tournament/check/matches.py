"""Playing a bot through every seat, until its first problem in each game."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import NamedTuple

from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.dice import Secret
from croupier.engine.steps import Chose, unpack_steps
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table, one_against
from croupier.match.thinking_time import ThinkingTime
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import LastLines
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.check.decision import Decision

# A round has one match in each seat. Unless told how many, play rounds until one of these is met.
_ENOUGH_DECISIONS, _ENOUGH_SECONDS, _ENOUGH_ROUNDS = 1000, 10, 50
_AT_ONCE = 12
_CANDIDATE = 0


class Problem(NamedTuple):
    """Something that a league would hold against the bot."""

    cause: str
    detail: str
    log: list[str]
    decision: Decision | None = None
    """None if no one decision can be blamed."""


@dataclass
class GameCheck:
    """How a bot did in one game."""

    rulesets: Sequence[Ruleset]
    """The same game, house rules and options at each seat count."""
    matches: int = 0
    decisions: int = 0
    """Those of the bot."""
    thinking: ThinkingTime = field(default_factory=ThinkingTime)
    problem: Problem | None = None


class BotTester:
    """First one turn at a time, so that each is timed, and then in batches, as in a league."""

    def __init__(
        self, host: Host, bot: Entrant, settings: MatchSettings, secret: Secret, rounds: int | None
    ) -> None:
        self._host = host
        self._bot = bot
        self._settings = settings
        self._secret = secret
        self._rounds = rounds

    def of(self, rulesets: Sequence[Ruleset]) -> GameCheck:
        """Try the bot at one game."""
        finding = GameCheck(rulesets)
        self._play(finding, batched=False)
        if finding.decisions and not finding.problem and isinstance(self._bot, LaunchedBot):
            self._play(finding, batched=True)
        return finding

    def _play(self, finding: GameCheck, *, batched: bool) -> None:
        bots = dict(enumerate([self._bot, *self._opponents(finding.rulesets[0].game)]))
        tables, log = _tables(finding.rulesets, len(bots) - 1), LastLines()
        most_in_play = _AT_ONCE if batched else 1
        runner = MatchRunner(bots, self._secret, self._settings, log.add, most_in_play=most_in_play)
        arena, faulty = runner.arena, None

        def on_match(match: Match) -> None:
            nonlocal faulty
            if faulty is None and _count_match(match, finding):
                faulty = match
            if not batched and (faulty or arena.incidents):
                runner.arena.stop()

        if batched:
            runner.play(islice(tables, finding.matches, finding.matches + _AT_ONCE), on_match)
        else:
            runner.play(self._one_by_one(tables, finding), on_match)
            finding.thinking = arena.thinking.get(_CANDIDATE, ThinkingTime())
        # Only now that the bot has ended is its log complete.
        if faulty:
            fault = faulty.faults[faulty.table.bots.index(_CANDIDATE)]
            decision = Decision.at(faulty, fault.step)
            finding.problem = Problem(fault.cause, fault.detail, log.lines(), decision)
        elif arena.incidents:
            _, cause, detail = arena.incidents[0]
            when = "with several matches in play" if batched else "between turns"
            finding.problem = Problem(cause, f"{detail}, {when}", log.lines())

    def _opponents(self, game: str) -> list[Entrant]:
        """One leads to odd positions, and the other to those of a close match."""
        names = sorted({"random", "baseline"}.intersection(self._host.names("bot", game)))
        return [find_entrant(self._host, BotSpec(name, {})) for name in names]

    def _one_by_one(self, tables: Iterator[Table], finding: GameCheck) -> Iterator[Table]:
        seats = sum(ruleset.seats for ruleset in finding.rulesets)
        deadline = time.monotonic() + _ENOUGH_SECONDS
        for _ in range(self._rounds or _ENOUGH_ROUNDS):
            yield from islice(tables, seats)
            if self._rounds is None and (
                not 0 < finding.decisions < _ENOUGH_DECISIONS or time.monotonic() > deadline
            ):
                return


def _tables(rulesets: Sequence[Ruleset], opponents: int) -> Iterator[Table]:
    numbers = count(1)
    for round in count():
        for ruleset in rulesets:
            for seat in range(ruleset.seats):
                bots = one_against(_CANDIDATE, 1 + (round + seat) % opponents, ruleset.seats, seat)
                number = next(numbers)
                yield Table(number, number, ruleset, bots)


def _count_match(match: Match, finding: GameCheck) -> bool:
    """Add a match to the bot's totals, and return True if the bot faulted in it."""
    if match.void:
        raise InputError(f"{match.ruleset} failed, through no fault of the bot's: {match.void}")
    seat = match.table.bots.index(_CANDIDATE)
    fault = match.faults.get(seat)
    steps = unpack_steps(match.steps, match.ruleset.actions)[: fault.step if fault else None]
    finding.matches += 1
    finding.decisions += sum(isinstance(step, Chose) and step.seat == seat for step in steps)
    return fault is not None
