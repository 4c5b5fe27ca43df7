"""The player for a bot over gRPC: batching, restarts, and who is to blame."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager, nullcontext

from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.errors import GameError, describe_error
from croupier.match.answers import Failure
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.settings import MatchSettings
from croupier.match.thinking_time import ThinkingTime
from croupier.match.turn import Turn
from croupier.server.blame import BlameLedger
from croupier.server.session import Session, SessionLostError
from croupier.server.turn_queue import PendingTurn, TurnQueue
from croupier.text import printable
from croupier.v1.service_pb2 import Answer

# A launched bot starts afresh with each block. One that dials in is forgiven by time.
_CAREFUL_SECONDS = 60


class GrpcPlayer:
    """Gathers a bot's turns from many matches, and asks them in batches.

    A bot that is lost with several turns outstanding may have failed on any of them, so none is
    blamed. It is restarted and from then on asked one at a time, when the blame is certain. A bot
    that dials in is also forgiven one dropped connection in each match.
    """

    def __init__(
        self,
        name: str,
        connect: Callable[[], Awaitable[Session]],
        settings: MatchSettings,
        cores: asyncio.Semaphore | None,
    ) -> None:
        """`cores` are those that launched bots share. A bot that dials in has its own."""
        self.incidents = BlameLedger()
        """Failures that have cost no match, each with the matches that may have caused it."""
        self.thinking = ThinkingTime()
        self._log = get_logger().bind(bot=name)
        self._connect = connect
        self._turns_at_once = settings.turns_at_once
        self._careful_until = 0.0
        self._dials_in = cores is None
        self._cores = cores or nullcontext()
        self._notices: deque[str] = deque(maxlen=100)
        self._outstanding: dict[int, PendingTurn] = {}
        self._session: Session | None = None
        self._timed_out: SessionLostError | None = None
        self._waiting = TurnQueue()
        self._has_work = asyncio.Event()
        self._finished = False
        self._takes_outcomes = True
        self._erred_at_an_outcome = False
        self._ended: deque[tuple[Match, int]] = deque()
        self._earlier: dict[tuple[Match, int], list[Turn]] = {}
        self._forgotten: set[tuple[Match, int]] = set()

    @property
    def backlog(self) -> int:
        """How many matches are waiting on the bot."""
        return len(self._waiting) + len(self._outstanding)

    def sit(self, match: Match, seat: int) -> Chooser:
        def put_off(turn: Turn) -> object:
            self._waiting.add(match, turn)
            self._has_work.set()
            return LATER

        return put_off

    def leave(self, match: Match, seat: int) -> None:
        self._earlier.pop((match, seat), None)
        if self._takes_outcomes:
            self._ended.append((match, seat))
            if self._dials_in:  # Its next turn may be hours away.
                self._has_work.set()
        if self._dials_in and (fault := match.faults.get(seat)) and fault.step:
            self.tell(f"Match {match.number}, step {fault.step}: {fault.cause}: {fault.detail}")

    def tell(self, line: str) -> None:
        """Send a line for the bot's author, when the bot is next there to hear it."""
        self._notices.append(line)
        self._has_work.set()

    async def run(self) -> None:
        """Ask turns as they come. After `finish`, tell the last outcomes and dismiss the bot."""
        while not self._finished or self._has_news():
            await self._has_work.wait()
            # No more bots start or think at once than there are cores, so each gets its full time.
            async with self._cores:
                await self._tell_notices()
                await self._tell_outcomes()
                if first := self._waiting.take():
                    await self._ask_from(first)
            if not (self._waiting or self._finished or self._has_news()):
                self._has_work.clear()
        if self._session is not None:
            await self._session.dismiss()

    def finish(self) -> None:
        """Say that no more turns will come."""
        self._finished = True
        self._has_work.set()

    def drop(self, why: str) -> None:
        """Be rid of the session. If there is another, it starts with one turn at a time."""
        if self._session is not None:
            self._session.drop(why)
        self._session = None
        self._careful_until = time.monotonic() + _CAREFUL_SECONDS if self._dials_in else math.inf
        self._forgotten = set(self._earlier)

    def _has_news(self) -> bool:
        return self._session is not None and bool(self._ended or self._notices)

    async def _tell_notices(self) -> None:
        if self._notices and (session := await self._live_session()):
            session.encoder.add_notices(self._notices)
            self._notices.clear()
            try:
                await session.exchange({}, _ignore)
            except SessionLostError as lost:
                self._excuse(lost)

    async def _tell_outcomes(self) -> None:
        """Send outcomes apart from turns, so that trouble with one costs no other match."""
        while self._ended and (session := await self._live_session()):
            outstanding = {}
            while self._ended and session.encoder.room > 0:
                match, seat = self._ended.popleft()
                try:
                    outstanding[session.encoder.add_outcome(match, seat)] = match
                except GameError as error:
                    self._log.warning(
                        "no final view", match=match.number, error=describe_error(error)
                    )
            try:
                await session.exchange(outstanding, self._hear_after)
            except SessionLostError as lost:
                self._excuse(SessionLostError(lost.cause, f"{lost.detail} on hearing an outcome"))
                if not self._dials_in or lost.cause is Cause.TIMEOUT:
                    self._send_no_outcomes()  # They are never faults, so nothing else ends this.

    def _hear_after(self, match: Match, answer: Answer) -> None:
        """An error at an outcome costs nothing, and is likely to recur, so only one is kept."""
        if answer.error and not self._erred_at_an_outcome:
            self._erred_at_an_outcome = True
            detail = f"{printable(answer.error, 300)} on hearing an outcome"
            self.incidents.excuse(Failure(Cause.CRASH, detail))

    def _send_no_outcomes(self) -> None:
        self._takes_outcomes = False
        self._ended.clear()

    async def _ask_from(self, first: PendingTurn) -> None:
        match, turn = first
        self._outstanding = {0: first}  # It takes the blame if the bot fails to start or to recall.
        try:
            session = await self._live_session() or await self._new_session()
            if match.void:  # It was called off while the bot was away.
                return
            await self._recall(session, match, turn.seat)
            self._outstanding = self._fill(session, first)
            await session.exchange(self._outstanding, self._hearing(session), self.thinking)
        except GameError as error:
            match.abandon(describe_error(error))
        except SessionLostError as lost:
            self._blame(lost, list(self._outstanding.values()))
        finally:
            self._outstanding = {}

    async def _live_session(self) -> Session | None:
        if self._session is not None and not self._session.is_alive:
            self._excuse(await self._session.loss())
        return self._session

    async def _new_session(self) -> Session:
        cut_off, self._timed_out = self._timed_out, None
        try:
            self._session = await self._connect()
        except SessionLostError as lost:
            if cut_off and self._dials_in:  # It is probably away because it still hangs.
                raise SessionLostError(
                    Cause.TIMEOUT, f"{cut_off.detail}, and {lost.detail}"
                ) from None
            raise
        self._log.debug("bot connected", calls_itself=self._session.hello.name)
        if not self._session.hello.wants_outcomes:
            self._send_no_outcomes()
        return self._session

    async def _recall(self, session: Session, match: Match, seat: int) -> None:
        """Take a restarted bot through a seat's earlier turns, each with a limit of its own."""
        if (match, seat) in self._forgotten:
            self._forgotten.remove((match, seat))
            for turn in self._earlier.get((match, seat), ()):
                id = session.encoder.add_turn(match, turn, recalled=True)
                await session.exchange({id: turn}, _ignore)

    def _fill(self, session: Session, first: PendingTurn) -> dict[int, PendingTurn]:
        careful, encoder = time.monotonic() < self._careful_until, session.encoder
        limit = 1 if careful else min(self._turns_at_once, session.hello.turns_at_once or 1)
        batch = {encoder.add_turn(*first): first}
        while len(batch) < limit and encoder.room > 0 and (question := self._waiting.take()):
            match, turn = question
            try:
                batch[encoder.add_turn(match, turn)] = question
            except GameError as error:
                match.abandon(describe_error(error))
        return batch

    def _hearing(self, session: Session) -> Callable[[PendingTurn, Answer], None]:
        def hear(question: PendingTurn, answer: Answer) -> None:
            match, turn = question
            if session.keeps_state and not match.over:
                self._earlier.setdefault((match, turn.seat), []).append(turn)
            decision, actions = answer.WhichOneof("decision"), match.ruleset.actions
            if decision == "action" and (id := answer.action) < len(actions):
                match.answer(actions[id])
            elif decision == "label":
                match.answer(answer.label)
            elif decision == "error":
                match.fail(Cause.CRASH, session.explain(answer.error))
            elif decision:
                match.fail(Cause.ILLEGAL, f"answered id {answer.action}, which is no action's")
            else:
                match.fail(Cause.ILLEGAL, "answered with no action")

        return hear

    def _blame(self, lost: SessionLostError, questions: list[PendingTurn]) -> None:
        self._timed_out = lost if lost.cause is Cause.TIMEOUT else None
        # A remote bot's network may fail through no fault of its own.
        dropped = self._dials_in and self._session is not None and lost.cause is Cause.DISCONNECTION
        failure, suspects = Failure(lost.cause, lost.detail), {m.number for m, _ in questions}
        self.drop(lost.detail)
        if self.incidents.blame(failure, suspects, excuse_first=dropped):
            [(culprit, _)] = questions
            culprit.fail(*failure)
            return
        self._log.info("lost the bot", cause=lost.cause.value, detail=lost.detail)
        for question in questions:
            self._waiting.add(*question)

    def _excuse(self, lost: SessionLostError) -> None:
        self._log.info("lost the bot", cause=lost.cause.value, detail=lost.detail)
        self.incidents.excuse(Failure(lost.cause, lost.detail))
        self.drop(lost.detail)


@asynccontextmanager
async def running_players(players: Collection[GrpcPlayer]) -> AsyncIterator[None]:
    """Have players ask their turns for as long as the body runs."""
    try:
        async with asyncio.TaskGroup() as group:
            for player in players:
                group.create_task(player.run())
            yield
            for player in players:
                player.finish()
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        for player in players:
            player.drop("the host has stopped")


def _ignore(asked: object, answer: Answer) -> None:
    pass
