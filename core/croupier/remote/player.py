"""The player for a launched bot: batching, restarts, and who is to blame."""

import asyncio
import heapq
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from croupier.errors import GameError, describe
from croupier.fault import Cause
from croupier.logs import get_logger
from croupier.match import LATER, Ask, Match
from croupier.remote.session import LostError, Session
from croupier.terms import Terms
from croupier.turn import Turn
from croupier.v1.service_pb2 import Answer


class _Question(NamedTuple):
    number: int
    """The match's. It waits on one turn at a time, so this alone orders questions."""
    match: Match
    turn: Turn

    @property
    def seat(self) -> tuple[int, int]:
        return self.number, self.turn.seat


class RemotePlayer:
    """Gathers a bot's turns from many matches, and asks them in batches.

    A bot that is lost with several turns outstanding may have failed on any of them, so none is
    blamed. It is restarted and from then on asked one at a time, when the blame is certain.
    """

    def __init__(
        self,
        name: str,
        launch: Callable[[], Awaitable[Session]],
        terms: Terms,
        cores: asyncio.Semaphore,
    ) -> None:
        self.unblamed: list[LostError] = []
        """Failures between turns, or among several turns that were then answered singly."""
        self._log = get_logger().bind(bot=name)
        self._launch = launch
        self._batch_limit = terms.turns_at_once
        self._cores = cores
        self._session: Session | None = None
        self._waiting: list[_Question] = []  # A heap, so that the earliest match goes first.
        self._has_work = asyncio.Event()
        self._ended: deque[tuple[Match, int]] = deque()
        self._suspects: set[int] = set()
        self._earlier: dict[tuple[int, int], list[Turn]] = {}
        self._forgotten: set[tuple[int, int]] = set()

    def sit(self, match: Match, seat: int) -> Ask:
        return partial(self._queue, match)

    def leave(self, match: Match, seat: int) -> None:
        self._earlier.pop((match.number, seat), None)
        if self._session is None or self._session.hello.wants_outcomes:
            self._ended.append((match, seat))

    async def run(self) -> None:
        """Ask turns as they come, until cancelled."""
        while True:
            await self._has_work.wait()
            # No more bots start or think at once than there are cores, so each gets its full time.
            async with self._cores:
                await self._ask_some()
            if not self._waiting:
                self._has_work.clear()

    async def finish(self) -> None:
        """Deliver the last outcomes, and let the bot leave by itself."""
        if self._session is None:
            return
        with suppress(LostError):
            while self._ended:
                self._add_outcomes(self._session)
                await self._session.exchange({}, _ignore)
        await self._session.end(grace=2.0)
        self._session = None

    async def drop(self) -> None:
        """Kill the bot. If it is needed again, it starts afresh and gets one turn at a time."""
        session, self._session = self._session, None
        self._batch_limit = 1
        self._forgotten = set(self._earlier)
        if session is not None:
            await session.end()

    def _queue(self, match: Match, turn: Turn) -> object:
        heapq.heappush(self._waiting, _Question(match.number, match, turn))
        self._has_work.set()
        return LATER

    async def _ask_some(self) -> None:
        first = heapq.heappop(self._waiting)
        outstanding = {0: first}  # It takes the blame if the bot fails to start or to recall.
        try:
            session = await self._ready_session()
            await self._recall(session, first)
            outstanding = self._fill(session, first)
            await session.exchange(outstanding, partial(self._hear, session.hello.keeps_state))
        except GameError as error:
            first.match.abandon(error)
        except LostError as lost:
            await self.drop()
            self._blame(lost, list(outstanding.values()))

    async def _ready_session(self) -> Session:
        if self._session is not None and not self._session.is_alive:
            self._excuse(await self._session.loss())
            await self.drop()
        if self._session is None:
            self._session = await self._launch()
            self._log.debug("bot connected", calls_itself=self._session.hello.name[:100])
        return self._session

    async def _recall(self, session: Session, question: _Question) -> None:
        """Take a restarted bot through a seat's earlier turns, each with a limit of its own."""
        if question.seat in self._forgotten:
            self._forgotten.remove(question.seat)
            for turn in self._earlier[question.seat]:
                id = session.encoder.add_turn(question.match, turn, recalled=True)
                await session.exchange({id: turn}, _ignore)

    def _fill(self, session: Session, first: _Question) -> dict[int, _Question]:
        self._add_outcomes(session)
        limit = min(self._batch_limit, session.hello.turns_at_once or 1)
        batch = {session.encoder.add_turn(first.match, first.turn): first}
        while self._waiting and len(batch) < limit and not session.encoder.is_full:
            question = heapq.heappop(self._waiting)
            try:
                batch[session.encoder.add_turn(question.match, question.turn)] = question
            except GameError as error:
                question.match.abandon(error)
        return batch

    def _add_outcomes(self, session: Session) -> None:
        if not session.hello.wants_outcomes:
            self._ended.clear()
        while self._ended and not session.encoder.is_full:
            match, seat = self._ended.popleft()
            try:
                session.encoder.add_outcome(match, seat)
            except GameError as error:
                self._log.warning("no final view", match=match.number, error=describe(error))

    def _hear(self, keeps_state: bool, question: _Question, answer: Answer) -> None:
        match = question.match
        if keeps_state:
            self._earlier.setdefault(question.seat, []).append(question.turn)
        match answer.WhichOneof("decision"):
            case "action" if answer.action < len(match.ruleset.actions):
                match.answer(match.ruleset.actions[answer.action])
            case "action":
                match.fail(Cause.ILLEGAL, f"answered id {answer.action}, which is no action's")
            case "label":
                match.answer(answer.label)
            case "error":
                match.fail(Cause.CRASH, answer.error)
            case _:
                match.fail(Cause.ILLEGAL, "answered with no action")

    def _blame(self, lost: LostError, questions: list[_Question]) -> None:
        if len(questions) == 1:
            questions[0].match.fail(lost.cause, lost.detail)
            if questions[0].number in self._suspects:
                # The failure of a batch has recurred. Only a bot's first failure can be a batch's.
                self._suspects.clear()
                del self.unblamed[0]
            return
        self._excuse(lost)
        self._suspects = {question.number for question in questions}
        for question in questions:
            heapq.heappush(self._waiting, question)

    def _excuse(self, lost: LostError) -> None:
        self._log.info("restarting bot", cause=lost.cause.value, detail=lost.detail)
        self.unblamed.append(lost)


def _ignore(turn: object, answer: Answer) -> None:
    pass
