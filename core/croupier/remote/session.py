"""One life of a launched bot: its process and its stream, from the launch to the kill."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Self, TypeVar

from croupier.bots.entrant import Launched
from croupier.bots.launch import launch
from croupier.bots.process import POLL_SECONDS, Process
from croupier.fault import Cause
from croupier.remote.clock import Clock, time_limit
from croupier.remote.encoder import Encoder
from croupier.remote.server import Server, Stream, StreamEndedError
from croupier.terms import Terms
from croupier.thinking import Thinking
from croupier.v1.service_pb2 import Answer

T = TypeVar("T")

# How long a process has to exit after its stream ends, for that to count as a crash.
_EXIT_SECONDS = 1.0


class LostError(Exception):
    """The bot cannot go on without a restart."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail


class Session:
    """A bot that has said hello."""

    def __init__(self, process: Process, stream: Stream, terms: Terms) -> None:
        self.hello = stream.hello
        self.encoder = Encoder(stream.hello, terms.move_seconds)
        self._process = process
        self._stream = stream
        self._move_seconds = terms.move_seconds

    @classmethod
    async def start(
        cls, bot: Launched, server: Server, terms: Terms, output: Callable[[bytes], None]
    ) -> Self:
        """Launch a bot and wait for its hello."""
        with server.invitation() as (invitation, arrival):
            try:
                process = launch(bot, invitation, output)
            except OSError as error:
                raise LostError(Cause.CRASH, f"could not be started: {error}") from error
            try:
                await _await_hello(process, arrival, terms.start_seconds)
            except BaseException:
                process.kill()
                raise
        return cls(process, arrival.result(), terms)

    @property
    def is_alive(self) -> bool:
        """Whether its stream is open and its process running."""
        return not self._stream.ended.is_set() and self._process.is_running()

    async def exchange(
        self,
        outstanding: dict[int, T],
        hear: Callable[[T, Answer], None],
        thinking: Thinking | None = None,
    ) -> None:
        """Send what the encoder holds, and take each id out of `outstanding` as it is answered."""
        async with self._on_the_clock() as clock:
            await self._stream.send(self.encoder.take())
            while outstanding:
                answers, before = (await self._stream.receive()).answers, len(outstanding)
                for answer in answers:
                    if answer.id in outstanding:
                        hear(outstanding.pop(answer.id), answer)
                if len(outstanding) < before:
                    if thinking is not None:
                        thinking.add(before - len(outstanding), clock.used())
                    clock.reset()

    async def loss(self, how: str = "closed its stream") -> LostError:
        """Find out whether a stream ended because its process did."""
        if await self._process.exits_within(_EXIT_SECONDS):
            return LostError(Cause.CRASH, self._process.ending())
        return LostError(Cause.DISCONNECTION, how)

    async def dismiss(self) -> None:
        """Close the stream, and give the bot a moment to leave by itself."""
        self._stream.ended.set()
        await self._process.exits_within(_EXIT_SECONDS)

    def kill(self) -> None:
        """Close the stream, and kill whatever is left of the bot."""
        self._stream.ended.set()
        self._process.kill()

    @asynccontextmanager
    async def _on_the_clock(self) -> AsyncIterator[Clock]:
        try:
            async with time_limit(self._move_seconds) as clock:
                yield clock
        except TimeoutError:
            if not self._process.is_running():
                raise LostError(Cause.CRASH, self._process.ending()) from None
            raise LostError(Cause.TIMEOUT, f"no answer within {self._move_seconds:g} s") from None
        except StreamEndedError as ended:
            raise await self.loss(str(ended)) from None


async def _await_hello(process: Process, arrival: asyncio.Future[Stream], seconds: float) -> None:
    try:
        async with time_limit(seconds):
            while process.is_running() and not arrival.done():
                await asyncio.wait([arrival], timeout=POLL_SECONDS)
    except TimeoutError:
        raise LostError(Cause.TIMEOUT, f"did not connect within {seconds:g} s") from None
    if not arrival.done():
        process.kill()
        said = process.last_words()
        raise LostError(Cause.CRASH, f"{process.ending()} at start" + (said and f": {said}"))
