"""The player for a bot over gRPC, which batches turns, restarts the bot and assigns blame."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial

from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.errors import GameError, describe_error
from croupier.match.answers import Failure
from croupier.match.loop import Match
from croupier.match.player import Chooser
from croupier.match.settings import MatchSettings
from croupier.match.thinking_time import ThinkingTime
from croupier.match.turn import Turn
from croupier.server.blame import BlameLedger
from croupier.server.cores import Cores
from croupier.server.meter import ThinkingMeter
from croupier.server.session import Session, SessionLostError
from croupier.server.turn_queue import PendingTurn, TurnQueue
from croupier.text import printable
from croupier.v1.service_pb2 import Answer

# After a failure, a remote bot is sent one turn at a time for this long. A launched bot needs no
# such expiry, because it gets a new player with each block of tables.
_UNBATCHED_SECONDS = 60


class GrpcPlayer:
    """Collects a bot's turns from many matches, and sends them to it in batches.

    A bot that fails with several turns outstanding may have failed on any of them, so no match is
    blamed. The bot is restarted, or reconnects, and is then sent one turn at a time, so that a
    repeat of the failure can be traced to its match. A remote bot is also allowed one dropped
    connection in each match without a fault.
    """

    def __init__(
        self,
        name: str,
        connect: Callable[[], Awaitable[Session]],
        settings: MatchSettings,
        cores: Cores | None,
    ) -> None:
        """`connect` starts the bot, or waits for it to connect, and returns its session.

        `cores` limits how many launched bots run at once. It is None for a remote bot, which uses
        none of the host's cores.
        """
        self.incidents = BlameLedger()
        """Failures that have cost no match, each with the matches that may have caused it."""
        self.before_sending: Callable[[Iterable[Match]], None] = lambda matches: None
        """Called before each message to the bot, with the unfinished matches that it will show."""
        self.is_connected: Callable[[], bool] = lambda: False
        """Tells whether a remote bot has a stream open, on which a session could begin at once."""
        self.hand_back: Callable[[Session | None], None] | None = None
        """If this is set, it is given the session when the player finishes, to keep it open."""
        self._meter = ThinkingMeter()
        self._log = get_logger().bind(bot=name)
        self._connect = connect
        self._turns_at_once = settings.turns_at_once
        self._concurrency = 1
        self._unbatched_until = 0.0
        self._is_remote = cores is None
        self._cores = cores
        self._notices: deque[str] = deque(maxlen=100)
        self._outstanding: dict[int, PendingTurn] = {}
        self._session: Session | None = None
        self._last_timeout: SessionLostError | None = None
        self._has_work = asyncio.Event()
        self._waiting = TurnQueue(self._has_work.set)
        self._finished = self._has_failed = False
        self._sends_outcomes = True
        self._outcome_error_recorded = False
        self._unsent_outcomes: deque[tuple[Match, int]] = deque()
        # For a bot that keeps state: the turns that it has answered in each unfinished seat, and
        # the seats whose turns must be resent because its session was lost.
        self._answered_turns: dict[tuple[Match, int], list[Turn]] = {}
        self._seats_to_resend: set[tuple[Match, int]] = set()

    @property
    def thinking(self) -> ThinkingTime:
        return self._meter.total

    @property
    def seconds_a_decision(self) -> float:
        return self._meter.seconds_a_decision

    @property
    def is_slow(self) -> bool:
        return self._meter.is_slow

    @property
    def seated(self) -> int:
        return len(self._meter.unfinished)

    @property
    def concurrency(self) -> int:
        return self._concurrency

    def take_incidents(self, *, unsettled: bool) -> list[Failure]:
        return self.incidents.take(() if unsettled else (m.number for m in self._meter.unfinished))

    def take_thinking(self, *, unfinished: bool) -> ThinkingTime:
        return self._meter.take(unfinished=unfinished)

    def recall(self, match: Match, turn: Turn) -> None:
        self._answered_turns.setdefault((match, turn.seat), []).append(turn)
        self._seats_to_resend.add((match, turn.seat))

    def sit(self, match: Match, seat: int) -> Chooser:
        self._meter.unfinished[match] = 0
        return partial(self._waiting.add, match)

    def leave(self, match: Match, seat: int) -> None:
        self._meter.finish(match)
        self._answered_turns.pop((match, seat), None)
        self._seats_to_resend.discard((match, seat))
        if self._sends_outcomes:
            self._unsent_outcomes.append((match, seat))
            if self._is_remote:  # Send the outcome now, as the next turn may be hours away.
                self._has_work.set()
        if self._is_remote and (fault := match.faults.get(seat)) and fault.step:
            with suppress(GameError):  # The steps of a broken game may not replay.
                step = match.observations.own_fault(fault).step
                self.send_notice(
                    f"Match {match.number}, step {step}: {fault.cause}: {fault.detail}"
                )

    def send_notice(self, line: str) -> None:
        """Queue a line for the bot's author. It is sent when the bot is next connected."""
        self._notices.append(line)
        self.wake()

    def wake(self) -> None:
        """Look for something to send, as there may be when a remote bot has just connected."""
        self._has_work.set()

    async def run(self) -> None:
        """Send turns as they arrive. After `finish`, send the last outcomes and return."""
        while not self._finished or self._has_unsent_messages():
            await self._has_work.wait()
            async with self._cores.turn(is_slow=self.is_slow) if self._cores else nullcontext():
                await self._send_notices()
                await self._send_outcomes()
                if first := self._waiting.take():
                    await self._send_turns(first)
            if not (self._waiting or self._finished or self._has_unsent_messages()):
                self._has_work.clear()
        if self.hand_back:
            self.hand_back(self._session)
            self._session = None
        elif self._session is not None:
            await self._session.close()

    def finish(self) -> None:
        """Signal that no more turns will come, so that `run` can return."""
        self._finished = True
        self._has_work.set()

    def drop(self, why: str) -> None:
        """Abort the session, if there is one. The next session starts with one turn at a time."""
        if self._session is not None:
            self._session.drop(why)
        self._session, self._has_failed = None, True
        self._unbatched_until = (
            time.monotonic() + _UNBATCHED_SECONDS if self._is_remote else math.inf
        )
        self._seats_to_resend = set(self._answered_turns)

    def _has_unsent_messages(self) -> bool:
        if self._session is None:
            return bool(self._notices) and self.is_connected()
        return bool(self._unsent_outcomes or self._notices)

    async def _send_notices(self) -> None:
        if self._notices and (await self._live_session() or self.is_connected()):
            session = self._session or await self._new_session()
            session.encoder.add_notices(self._notices)
            self._notices.clear()
            self.before_sending(())
            try:
                await session.exchange({}, _ignore_answer)
            except SessionLostError as lost:
                self._record_incident(lost)

    async def _send_outcomes(self) -> None:
        """Send outcomes separately from turns, so that a failure on one costs no other match."""
        while self._unsent_outcomes and (session := await self._live_session()):
            outstanding = {}
            while self._unsent_outcomes and session.encoder.bytes_left > 0:
                match, seat = self._unsent_outcomes.popleft()
                try:
                    outstanding[session.encoder.add_outcome(match, seat)] = match
                except GameError as error:
                    self._log.warning(
                        "cannot send the outcome", match=match.number, error=describe_error(error)
                    )
            self.before_sending(())
            try:
                with self._meter.waiting():
                    await session.exchange(outstanding, partial(self._on_outcome_answer, session))
            except SessionLostError as lost:
                self._record_incident(
                    SessionLostError(lost.cause, f"{lost.detail} while handling an outcome")
                )
                if not self._is_remote or lost.cause is Cause.TIMEOUT:
                    # Failing on an outcome is never a fault, so no suspension would stop it
                    # from happening after every match.
                    self._disable_outcomes()

    def _on_outcome_answer(self, session: Session, match: Match, answer: Answer) -> None:
        """Record only the first error from an outcome: it costs no match, and tends to recur."""
        if answer.error and not self._outcome_error_recorded:
            self._outcome_error_recorded = True
            detail = f"{printable(session.redact(answer.error), 300)} while handling an outcome"
            self.incidents.record(Failure(Cause.CRASH, detail))

    def _disable_outcomes(self) -> None:
        self._sends_outcomes = False
        self._unsent_outcomes.clear()

    async def _send_turns(self, first: PendingTurn) -> None:
        match, turn = first
        # The first turn takes the blame if the bot fails to start, or fails on a resent turn.
        self._outstanding = {0: first}
        try:
            session = await self._live_session() or await self._new_session()
            if match.void:  # The match was cancelled during the wait for a session.
                return
            with self._meter.waiting():
                await self._resend_earlier_turns(session, match, turn.seat)
                self._outstanding = batch = self._build_batch(session, first)
                self.before_sending(match for match, _ in batch.values())
                await session.exchange(batch, self._answer_handler(session), self.thinking)
        except GameError as error:
            match.abandon(describe_error(error))
        except SessionLostError as lost:
            self._blame(lost, list(self._outstanding.values()))
        finally:
            self._outstanding = {}

    async def _live_session(self) -> Session | None:
        if self._session is not None and not self._session.is_alive:
            self._record_incident(await self._session.diagnose_loss())
        return self._session

    async def _new_session(self) -> Session:
        timeout, self._last_timeout = self._last_timeout, None
        # Waiting for a remote bot to come back holds up no other bot, so that time is not lost.
        metered = self._meter.waiting(is_restart=self._has_failed)
        try:
            with nullcontext() if self._is_remote else metered:
                self._session = await self._connect()
        except SessionLostError as lost:
            if timeout and self._is_remote:  # The bot is probably still hanging.
                raise SessionLostError(
                    Cause.TIMEOUT, f"{timeout.detail}, and {lost.detail}"
                ) from None
            raise
        self._log.debug("bot connected", hello_name=self._session.hello.name)
        self._concurrency = min(self._session.hello.concurrent_turns or 1, self._turns_at_once)
        if not self._session.hello.wants_outcomes:
            self._disable_outcomes()
        return self._session

    async def _resend_earlier_turns(self, session: Session, match: Match, seat: int) -> None:
        """Rebuild a restarted bot's state for a seat by resending the seat's earlier turns.

        They are sent one at a time, so that each has its own time limit.
        """
        if session.keeps_state and (match, seat) in self._seats_to_resend:
            self._seats_to_resend.remove((match, seat))
            for turn in self._answered_turns.get((match, seat), ()):
                id = session.encoder.add_turn(match, turn, recalled=True)
                await session.exchange({id: turn}, _ignore_answer)

    def _build_batch(self, session: Session, first: PendingTurn) -> dict[int, PendingTurn]:
        is_unbatched, encoder = time.monotonic() < self._unbatched_until, session.encoder
        limit = 1 if is_unbatched else min(self._turns_at_once, session.hello.turns_at_once or 1)
        batch = {encoder.add_turn(*first): first}
        while len(batch) < limit and encoder.bytes_left > 0 and (pending := self._waiting.take()):
            match, turn = pending
            if session.keeps_state and (match, turn.seat) in self._seats_to_resend:
                self._waiting.add(*pending)  # It must lead a batch, after its earlier turns.
                break
            try:
                batch[encoder.add_turn(match, turn)] = pending
            except GameError as error:
                match.abandon(describe_error(error))
        return batch

    def _answer_handler(self, session: Session) -> Callable[[PendingTurn, Answer], None]:
        answered = self._meter.unfinished

        def on_answer(pending: PendingTurn, answer: Answer) -> None:
            match, turn = pending
            if match not in answered:  # The match has been cancelled.
                return
            answered[match] += 1
            if session.keeps_state:
                self._answered_turns.setdefault((match, turn.seat), []).append(turn)
            if answer.note:
                turn.note(session.redact(answer.note))
            decision, actions = answer.WhichOneof("decision"), match.ruleset.actions
            if decision == "action" and (id := answer.action) < len(actions):
                match.answer(actions[id])
            elif decision == "label":
                match.answer(
                    answer.label if answer.label in turn.legal else session.redact(answer.label)
                )
            elif decision == "error":
                match.fail(Cause.CRASH, session.annotate_error(session.redact(answer.error)))
            elif decision:
                match.fail(Cause.ILLEGAL, f"answered id {answer.action}, which is not an action")
            else:
                match.fail(Cause.ILLEGAL, "answered with no action")

        return on_answer

    def _blame(self, lost: SessionLostError, outstanding: list[PendingTurn]) -> None:
        """Drop the session, and either fail the match that is to blame or requeue the turns."""
        self._last_timeout = lost if lost.cause is Cause.TIMEOUT else None
        # A remote bot's network may fail through no fault of its own.
        was_connected = self._session is not None
        dropped = self._is_remote and was_connected and lost.cause is Cause.DISCONNECTION
        failure, suspects = Failure(lost.cause, lost.detail), {m.number for m, _ in outstanding}
        self.drop(lost.detail)
        if self.incidents.blame(failure, suspects, only_if_repeated=dropped):
            [(culprit, _)] = outstanding
            culprit.fail(*failure)
            return
        self._log.info("bot session lost", cause=lost.cause.value, detail=lost.detail)
        for pending in outstanding:
            self._waiting.add(*pending)

    def _record_incident(self, lost: SessionLostError) -> None:
        self._log.info("bot session lost", cause=lost.cause.value, detail=lost.detail)
        self.incidents.record(Failure(lost.cause, lost.detail))
        self.drop(lost.detail)


class PlayerGroup:
    """Runs each player's `run` loop as a task. Players may be added before or during play."""

    def __init__(self, players: Iterable[GrpcPlayer] = ()) -> None:
        self._players = list(players)
        self._tasks: asyncio.TaskGroup | None = None

    def add(self, player: GrpcPlayer) -> GrpcPlayer:
        """Add a player, and return it."""
        self._players.append(player)
        if self._tasks is not None:
            self._tasks.create_task(player.run())
        return player

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the players for as long as the body runs."""
        try:
            async with asyncio.TaskGroup() as self._tasks:
                for player in self._players:
                    self._tasks.create_task(player.run())
                yield
                for player in self._players:
                    player.finish()
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            for player in self._players:
                player.drop("the host has stopped")


def _ignore_answer(sent: object, answer: Answer) -> None:
    pass
