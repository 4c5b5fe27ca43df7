"""Asks a bot what it plays at one decision of a stored match, for `croupier replay ask`."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from croupier.bots.entrant import Entrant, OutputSink
from croupier.engine.faults import Cause
from croupier.engine.steps import Chose, pack_steps
from croupier.errors import GameError, InputError, describe_error
from croupier.match.answers import Failure, fault_for
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.turn import Turn
from croupier.players.recorded import RecordedPlayer
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.replays.verify import verify
from croupier.runner.event_loop import run_async
from croupier.runner.match_runner import MatchRunner
from croupier.text import counted, printable
from croupier_tournament.check.decision import Decision, labelled
from croupier_tournament.league.load import NotApplied
from croupier_tournament.store.match_record import MatchRecord


class Reply(NamedTuple):
    """A bot's action, or its fault."""

    action: str | None = None
    cause: Cause | None = None
    detail: str = ""


class AskResult(NamedTuple):
    """A decision, what was played at the time, and what the bot plays now."""

    decision: Decision
    bot: str
    recorded: str
    played_by: str
    """Who played the recorded action, as a phrase: the seat's bot, or its stand-in."""
    reply: Reply
    earlier: int
    """How many of the seat's earlier turns the bot was sent first."""
    differed: int
    """At how many of those earlier turns the bot's answer differed from the record."""
    not_applied: Sequence[NotApplied] = ()

    def as_json(self) -> dict[str, Any]:
        """Return the document that `--json` prints."""
        action, cause, detail = self.reply
        return self.decision._asdict() | {
            "bot": self.bot,
            "recorded": self.recorded,
            "answer": action,
            "fault": cause and {"cause": cause, "detail": detail},
            "earlier": self.earlier,
            "differed": self.differed,
            "not_applied": [each._asdict() for each in self.not_applied],
        }

    def as_text(self) -> str:
        """Return the result as text for the terminal."""
        action, cause, detail = self.reply
        now = f"fails ({cause}): {detail}" if cause else f"plays `{action}`"
        lines = [
            *self.decision.lines(),
            labelled("then", f"{self.played_by} played `{self.recorded}`"),
            labelled("now", f"`{self.bot}` {now}"),
        ]
        if self.differed:
            earlier = counted(self.earlier, "earlier turn")
            lines.append(f"It did not play as recorded at {self.differed:,} of its {earlier}.")
        lines += map(str, self.not_applied)
        return "\n".join(map(printable, lines))


class RecordedDecision:
    """One choice in a stored match, rebuilt with its original view, seed and history.

    The match is verified and then replayed up to `step`. This needs the match's secret, from which
    each turn's seed is derived.
    """

    def __init__(self, host: Host, record: MatchRecord, step: int, settings: MatchSettings) -> None:
        replay, bots, secret, _ = record
        if secret is None:
            raise InputError("the match has no secret; ask for an export of the closed league")
        self.ruleset = host.ruleset_of(replay)
        if mismatch := verify(replay, self.ruleset, secret):
            raise InputError(
                f"step {mismatch.step}: {mismatch.reason}; use the rules that played it"
            )
        table = Table(replay.match or 0, replay.deal or 0, self.ruleset, bots)
        self._step = step
        self._settings = replace(settings, step_limit=step)
        self._secret = secret
        self._chose = _choice_at(replay, step)
        self._played_by = _played_by(replay, self._chose.seat, step)
        self._answered = asyncio.Event()
        # The match pauses at the step and is never advanced again, whatever the bot answers.
        player = RecordedPlayer(pack_steps(replay.steps[: step - 1], self.ruleset.ids))
        self._match = Match(
            table, [player] * replay.seats, secret, self._settings, lambda _: self._answered.set()
        )
        self._match.advance()
        played = [each.action for each in replay.steps[:step] if isinstance(each, Chose)]
        self._turns = [
            (turn, action)
            for turn, action in zip(player.turns, played, strict=True)
            if turn.seat == self._chose.seat
        ]

    def put_to(self, bot: Entrant, output: OutputSink, *, alone: bool) -> AskResult:
        """Ask the bot for its action at this decision.

        Unless `alone` is set, the bot is first sent the seat's earlier turns, because it may keep
        state between turns.
        """
        turns, recorded = zip(*self._turns[-1 if alone else 0 :], strict=True)
        try:
            *earlier, reply = run_async(self._ask(bot, turns, output))
        except GameError as error:
            raise InputError(f"{self._match.ruleset} failed: {describe_error(error)}") from error
        differed = sum(now.action != then for now, then in zip(earlier, recorded, strict=False))
        decision = Decision.at(self._match, self._step)
        return AskResult(
            decision, bot.name, recorded[-1], self._played_by, reply, len(earlier), differed
        )

    async def _ask(self, bot: Entrant, turns: Sequence[Turn], output: OutputSink) -> list[Reply]:
        runner = MatchRunner({0: bot}, self._secret, self._settings, output)
        async with runner.running():
            choose = runner.players[0].sit(self._match, self._chose.seat)
            return [await self._reply(choose, turn) for turn in turns]

    async def _reply(self, choose: Chooser, turn: Turn) -> Reply:
        try:
            answer = choose(turn)
        except GameError:
            raise
        except (Exception, SystemExit) as error:
            answer = Failure(Cause.CRASH, describe_error(error))
        if answer is LATER:
            await self._answered.wait()
            self._answered.clear()
            if self._match.void:
                raise GameError(self._match.void)
            answer = self._match.late_answer
        if isinstance(answer, str) and answer in turn.legal:
            return Reply(str(answer))
        fault = fault_for(turn, self._step, answer)
        return Reply(None, fault.cause, fault.detail)


def _choice_at(replay: Replay, step: int) -> Chose:
    choices = {n: each for n, each in enumerate(replay.steps, 1) if isinstance(each, Chose)}
    if step in choices:
        return choices[step]
    nearest = sorted(sorted(choices, key=lambda n: abs(n - step))[:3])
    remedy = f"try step {', '.join(map(str, nearest))}" if choices else "it has none"
    raise InputError(f"match {replay.match} has no choice at step {step}; {remedy}")


def _played_by(replay: Replay, seat: int, step: int) -> str:
    name = f"`{replay.bots[seat]}`"
    if fault := next((f for f in replay.faults if f.seat == seat and f.step <= step), None):
        return f"after a fault of {name} ({fault.cause}: {fault.detail}), a stand-in"
    return name
