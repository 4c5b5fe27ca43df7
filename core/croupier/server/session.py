"""One life of a bot, from its hello to the end of its stream."""

from collections.abc import Callable
from typing import TypeVar

from croupier.engine.faults import Cause
from croupier.match.settings import MatchSettings
from croupier.match.thinking_time import ThinkingTime
from croupier.server.clock import time_limit
from croupier.server.encoder import Encoder
from croupier.server.stream import Status, Stream, StreamEndedError
from croupier.v1.service_pb2 import Answer

T = TypeVar("T")


class SessionLostError(Exception):
    """The bot cannot go on without a new session."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail


class Session:
    """A bot that has said hello."""

    def __init__(
        self, stream: Stream, settings: MatchSettings, if_lost: Status = Status.UNAVAILABLE
    ) -> None:
        """`if_lost` is the status that tells the bot whether to dial again."""
        self.hello = stream.hello
        self.keeps_state = stream.hello.keeps_state
        self.encoder = Encoder(stream.hello, settings.move_seconds)
        self._stream = stream
        self._move_seconds = settings.move_seconds
        self._if_lost = if_lost

    @property
    def is_alive(self) -> bool:
        """Whether it may still answer."""
        return not self._stream.ended.is_set()

    async def exchange(
        self,
        outstanding: dict[int, T],
        hear: Callable[[T, Answer], None],
        thinking: ThinkingTime | None = None,
    ) -> None:
        """Send what the encoder holds, and take each id out of `outstanding` as it is answered."""
        try:
            async with time_limit(self._move_seconds) as clock:
                await self._stream.send(self.encoder.take())
                while outstanding:
                    answers, before = await self._stream.answers(len(outstanding)), len(outstanding)
                    for answer in answers:
                        if (id := answer.id) in outstanding:
                            hear(outstanding.pop(id), answer)
                    if heard := before - len(outstanding):
                        if thinking is not None:
                            thinking.add(heard, clock.used())
                        clock.reset()
                    self._stream.count(needed=heard, needless=max(len(answers), 1) - heard)
        except TimeoutError:
            if not self.is_alive:
                raise await self.loss() from None
            raise SessionLostError(
                Cause.TIMEOUT, f"no answer within {self._move_seconds:g} s"
            ) from None
        except StreamEndedError as ended:
            raise await self.loss(str(ended)) from None

    async def loss(self, how: str = "closed its stream") -> SessionLostError:
        """Say why it is not alive."""
        return SessionLostError(Cause.DISCONNECTION, how)

    def explain(self, error: str) -> str:
        """Add to a bot's own error what the host knows of its cause."""
        return error

    async def dismiss(self) -> None:
        """Tell the bot that there is no more to play."""
        self._stream.end()

    def drop(self, why: str) -> None:
        """Be rid of it at once."""
        self._stream.end(self._if_lost, why)
