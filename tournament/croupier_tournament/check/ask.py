"""Putting a recorded decision to a bot."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, NamedTuple

from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot, OutputSink
from croupier.engine.faults import Cause
from croupier.engine.steps import Chose, Rolled
from croupier.errors import GameError, InputError, describe_error
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser, Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.turn import Turn, as_label
from croupier.players.in_process import InProcessPlayer
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.replays.verify import verify
from croupier.server.launched_bots import launched_players
from croupier.text import counted, printable
from croupier_tournament.check.decision import Decision, labelled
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
    by: str
    """Who played it, in words."""
    reply: Reply
    earlier: int
    """How many of the seat's earlier turns it was given first."""
    differed: int
    """At how many of those it did not play as recorded."""

    def as_json(self) -> dict[str, Any]:
        """Sum up for a program."""
        action, cause, detail = self.reply
        return self.decision._asdict() | {
            "bot": self.bot,
            "recorded": self.recorded,
            "answer": action,
            "fault": cause and {"cause": cause, "detail": detail},
            "earlier": self.earlier,
            "differed": self.differed,
        }

    def as_text(self) -> str:
        """Sum up for a person."""
        action, cause, detail = self.reply
        now = f"fails ({cause}): {detail}" if cause else f"plays `{action}`"
        lines = [
            *self.decision.lines(),
            labelled("then", f"{self.by} played `{self.recorded}`"),
            labelled("now", f"`{self.bot}` {now}"),
        ]
        if self.differed:
            earlier = counted(self.earlier, "earlier turn")
            lines.append(f"It did not play as recorded at {self.differed:,} of its {earlier}.")
        return "\n".join(map(printable, lines))


class RecordedDecision:
    """One choice of a stored match, with the view, the seed and the history that it had."""

    def __init__(self, host: Host, record: MatchRecord, step: int, settings: MatchSettings) -> None:
        replay, bots, secret, _ = record
        if secret is None:
            raise InputError("the match has no secret; ask for an export of the closed league")
        self.ruleset = host.ruleset_of(replay)
        if flaw := verify(replay, self.ruleset, secret):
            raise InputError(f"step {flaw.step}: {flaw.reason}; use the rules that played it")
        table = Table(replay.match or 0, replay.deal or 0, self.ruleset, bots)
        self._step = step
        self._settings = replace(settings, step_limit=step)
        self._chose = _choice_at(replay, step)
        self._by = _played_by(replay, self._chose.seat, step)
        script = _Script(replay.steps[:step])
        self._match = _Paused(
            table, [script] * replay.seats, secret, self._settings, lambda _: None
        )
        self._match.advance()
        self._turns = [asked for asked in script.asked if asked[0].seat == self._chose.seat]

    def put_to(self, bot: Entrant, output: OutputSink, *, alone: bool) -> AskResult:
        """Ask the bot. Unless `alone`, give it the seat's earlier turns first, for its state."""
        turns, recorded = zip(*self._turns[-1 if alone else 0 :], strict=True)
        try:
            *earlier, reply = asyncio.run(self._ask(bot, turns, output))
        except GameError as error:
            raise InputError(f"{self._match.ruleset} failed: {describe_error(error)}") from error
        differed = sum(now.action != then for now, then in zip(earlier, recorded, strict=False))
        decision = Decision.at(self._match, self._step)
        return AskResult(decision, bot.name, recorded[-1], self._by, reply, len(earlier), differed)

    async def _ask(self, bot: Entrant, turns: Sequence[Turn], output: OutputSink) -> list[Reply]:
        async with _player(bot, self._settings, output) as player:
            ask = player.sit(self._match, self._chose.seat)
            return [await self._match.reply(ask, turn) for turn in turns]


class _Script:
    """Makes the recorded choices for every seat, and leaves the last one open."""

    def __init__(self, steps: Sequence[Rolled | Chose]) -> None:
        self.asked: list[tuple[Turn, str]] = []
        self._actions = deque(step.action for step in steps if isinstance(step, Chose))

    def sit(self, match: Match, seat: int) -> Chooser:
        return self._choose

    def leave(self, match: Match, seat: int) -> None:
        pass

    def _choose(self, turn: Turn) -> object:
        self.asked.append((turn, action := self._actions.popleft()))
        return action if self._actions else LATER


class _Paused(Match):
    """A match that hears answers, and that none of them moves on."""

    _heard: asyncio.Future[object]

    async def reply(self, ask: Chooser, turn: Turn) -> Reply:
        self._heard = asyncio.get_running_loop().create_future()
        try:
            answer = ask(turn)
        except GameError:
            raise
        except (Exception, SystemExit) as error:
            return Reply(None, Cause.CRASH, describe_error(error))
        if answer is LATER:
            answer = await self._heard
        if isinstance(answer, Reply):
            return answer
        if isinstance(answer, str) and answer in turn.legal:
            return Reply(str(answer))
        return Reply(None, Cause.ILLEGAL, f"answered `{as_label(answer)}`, which is not legal")

    def answer(self, label: object) -> None:
        self._heard.set_result(label)

    def fail(self, cause: Cause, detail: str) -> None:
        self.answer(Reply(None, cause, printable(detail, 300)))

    def abandon(self, reason: str) -> None:
        self._heard.set_exception(GameError(reason))


@asynccontextmanager
async def _player(
    bot: Entrant, settings: MatchSettings, output: OutputSink
) -> AsyncIterator[Player]:
    if isinstance(bot, InProcessBot):
        yield InProcessPlayer(bot)
        return
    assert isinstance(bot, LaunchedBot)
    async with launched_players({0: bot}, settings, output, None) as players:
        yield players[0]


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
