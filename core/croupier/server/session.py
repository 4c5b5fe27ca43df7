"""A session with a bot, which lasts from its hello to the end of its stream."""

from collections.abc import Callable, Collection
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
    """The bot crashed, timed out or disconnected, and needs a new session to play on."""

    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause
        self.detail = detail


class Session:
    """Exchanges messages with a bot that has sent its hello, and enforces the time limit."""

    def __init__(
        self,
        stream: Stream,
        settings: MatchSettings,
        drop_status: Status = Status.UNAVAILABLE,
        pid: int | None = None,
    ) -> None:
        """`drop` ends the stream with `drop_status`, which tells the bot whether to reconnect.

        `pid` is the process of a launched bot, which is not charged for waiting for a core.
        """
        self.hello = stream.hello
        self.keeps_state = stream.hello.keeps_state
        self.encoder = Encoder(stream.hello, settings.move_seconds)
        self._stream = stream
        self._move_seconds = settings.move_seconds
        self._drop_status = drop_status
        self._pid = pid

    @property
    def is_alive(self) -> bool:
        """Whether the bot may still answer."""
        return not self._stream.ended.is_set()

    async def exchange(
        self,
        outstanding: dict[int, T],
        on_answer: Callable[[T, Answer], None],
        thinking: ThinkingTime | None = None,
    ) -> None:
        """Send the encoder's response, and wait until every id in `outstanding` is answered.

        Each answered item is removed from `outstanding` and passed to `on_answer`. The time limit
        restarts with each message that answers at least one of them. Raises SessionLostError if the
        time runs out or the stream ends.
        """
        try:
            seconds = self._move_seconds + self.encoder.reading_seconds
            async with time_limit(seconds, self._pid) as clock:
                await self._stream.send(self.encoder.take())
                while outstanding:
                    answers, before = await self._stream.answers(len(outstanding)), len(outstanding)
                    for answer in answers:
                        if (id := answer.id) in outstanding:
                            on_answer(outstanding.pop(id), answer)
                    if answered := before - len(outstanding):
                        if thinking is not None:
                            thinking.add(answered, clock.used())
                        clock.reset()
                    self._stream.limit_rate(
                        expected=answered, unexpected=max(len(answers), 1) - answered
                    )
        except TimeoutError:
            if not self.is_alive:
                raise await self.diagnose_loss() from None
            detail = f"no answer within {self._move_seconds:g} s"
            raise await self.diagnose_timeout(detail, outstanding) from None
        except StreamEndedError as ended:
            raise await self.diagnose_loss(str(ended)) from None

    async def diagnose_loss(self, detail: str = "closed its stream") -> SessionLostError:
        """Return the error that says why the session has ended."""
        return SessionLostError(Cause.DISCONNECTION, detail)

    async def diagnose_timeout(self, detail: str, ids: Collection[int]) -> SessionLostError:
        """Return the error for a bot that has not answered `ids` in time."""
        return SessionLostError(Cause.TIMEOUT, detail)

    def redact(self, text: str) -> str:
        """Return text from the bot, without any secret that the host has given it."""
        return text

    def annotate_error(self, error: str) -> str:
        """Return an error that the bot reported, with anything that the host knows of its cause."""
        return error

    async def close(self) -> None:
        """End the stream normally, which tells the bot that there is no more to play."""
        self._stream.end()

    def drop(self, why: str) -> None:
        """Abort the session at once, and send `why` to the bot with the error status."""
        self._stream.end(self._drop_status, why)
