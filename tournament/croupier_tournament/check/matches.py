"""Plays a bot in every seat of a game, stopping at its first problem."""

import asyncio
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from typing import NamedTuple

from croupier.bots.entrant import Entrant, LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.dice import Secret
from croupier.engine.faults import Fault
from croupier.engine.steps import Chose, unpack_steps
from croupier.errors import InputError
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table, one_against
from croupier.match.thinking_time import ThinkingTime
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import LastLines
from croupier.runner.event_loop import run_async
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.check.decision import Decision

# A round has one match in each seat. By default, rounds are played until one of these is reached.
_ENOUGH_DECISIONS, _ENOUGH_SECONDS, _ENOUGH_ROUNDS = 1000, 10, 50
_BATCH_SIZE = 12
_CANDIDATE = 0


class BotProblem(NamedTuple):
    """A fault, or another failure that a league would hold against the bot, with the bot's log."""

    cause: str
    detail: str
    log: list[str]
    decision: Decision | None = None
    """The decision at which the bot faulted, or None if no single decision is to blame."""


@dataclass
class GameCheck:
    """The result of testing a bot in one game."""

    rulesets: Sequence[Ruleset]
    """The same game, house rules and options at each seat count."""
    matches: int = 0
    decisions: int = 0
    """The number of decisions that the bot under test made."""
    thinking: ThinkingTime = field(default_factory=ThinkingTime)
    problem: BotProblem | None = None


class BotTester:
    """Plays test matches between one bot and the game's `random` and `baseline` bots.

    The matches are first played one at a time, so that each decision can be timed. A launched bot
    that passes then plays a batch of matches at once, as it would in a league.

    `most_seconds` is for a check that others are queuing behind. Each of the two stages then ends
    after that long, and a match that the game itself fails is passed over.
    """

    def __init__(
        self,
        host: Host,
        bot: Entrant,
        settings: MatchSettings,
        secret: Secret,
        rounds: int | None,
        most_seconds: float | None = None,
    ) -> None:
        self._host = host
        self._bot = bot
        self._settings = settings
        self._secret = secret
        self._rounds = rounds
        self._most_seconds = most_seconds

    def check(self, rulesets: Sequence[Ruleset]) -> GameCheck:
        """Test the bot in one game, given as one ruleset for each seat count."""
        result = GameCheck(rulesets)
        self._play(result, batched=False)
        if result.decisions and not result.problem and isinstance(self._bot, LaunchedBot):
            self._play(result, batched=True)
        return result

    def _play(self, result: GameCheck, *, batched: bool) -> None:
        bots = dict(enumerate([self._bot, *self._opponents(result.rulesets[0].game)]))
        tables, log = _tables(result.rulesets, len(bots) - 1), LastLines()
        most_in_play = _BATCH_SIZE if batched else 1
        runner = MatchRunner(bots, self._secret, self._settings, log.add, most_in_play=most_in_play)
        arena, faulty = runner.arena, None

        def on_match(match: Match) -> None:
            nonlocal faulty
            if match.void and self._most_seconds:
                return
            if faulty is None and _count_match(match, result):
                faulty = match
            if not batched and (faulty or arena.incidents):
                runner.arena.stop()

        if batched:
            tables = islice(tables, result.matches, result.matches + _BATCH_SIZE)
        else:
            tables = self._one_by_one(tables, result)

        async def play_until_time_is_up() -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._most_seconds):
                    await runner.play_async(tables, on_match)

        run_async(play_until_time_is_up())
        if not batched:
            result.thinking = arena.thinking.get(_CANDIDATE, ThinkingTime())
        # The bot's log is complete only now that its process has ended.
        if faulty:
            fault = _faults_of_candidate(faulty)[0]
            decision = Decision.at(faulty, fault.step)
            result.problem = BotProblem(fault.cause, fault.detail, log.lines(), decision)
        elif arena.incidents:
            _, cause, detail = arena.incidents[0]
            when = "with several matches in play" if batched else "between turns"
            result.problem = BotProblem(cause, f"{detail}, {when}", log.lines())

    def _opponents(self, game: str) -> list[Entrant]:
        """Return `random`, for unusual positions, and any `baseline`, for close matches."""
        names = sorted({"random", "baseline"}.intersection(self._host.names("bot", game)))
        return [find_entrant(self._host, BotSpec(name, {})) for name in names]

    def _one_by_one(self, tables: Iterator[Table], result: GameCheck) -> Iterator[Table]:
        """Yield whole rounds of tables, until the bot has been tested enough."""
        sides = sum(len(ruleset.sides) for ruleset in result.rulesets)
        deadline = time.monotonic() + _ENOUGH_SECONDS
        for _ in range(self._rounds or _ENOUGH_ROUNDS):
            yield from islice(tables, sides)
            if self._rounds is None and (
                not 0 < result.decisions < _ENOUGH_DECISIONS or time.monotonic() > deadline
            ):
                return


def _tables(rulesets: Sequence[Ruleset], opponents: int) -> Iterator[Table]:
    """Yield tables for ever, moving the bot through every seat and alternating its opponents."""
    numbers = count(1)
    for round in count():
        for ruleset in rulesets:
            for side in range(len(ruleset.sides)):
                bots = one_against(_CANDIDATE, 1 + (round + side) % opponents, ruleset, side)
                number = next(numbers)
                yield Table(number, number, ruleset, bots)


def _count_match(match: Match, result: GameCheck) -> bool:
    """Add a match to the bot's totals, and return True if the bot faulted in it."""
    if match.void:
        raise InputError(f"{match.ruleset} failed, through no fault of the bot's: {match.void}")
    bots, fault = match.table.bots, next(iter(_faults_of_candidate(match)), None)
    steps = unpack_steps(match.steps, match.ruleset.actions)[: fault.step if fault else None]
    result.matches += 1
    result.decisions += sum(
        isinstance(step, Chose) and bots[step.seat] == _CANDIDATE for step in steps
    )
    return fault is not None


def _faults_of_candidate(match: Match) -> list[Fault]:
    """List the bot's faults in a match, earliest first. It may fill a partnership."""
    return [fault for fault in match.faults.values() if match.table.bots[fault.seat] == _CANDIDATE]
