"""One bot's connection."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from croupier.text import printable
from croupier.v1.service_pb2 import Answer, Hello, PlayRequest

Status = grpc.StatusCode

MAX_NEEDLESS, NEEDLESS_A_SECOND = 500, 100


class StreamEndedError(Exception):
    """The bot can no longer be reached. The message says how that came about."""


class Stream:
    """Nothing is read until it is wanted, so a flood fills no memory."""

    def __init__(self, context: Any) -> None:
        self.hello = Hello()
        self.peer: str = context.peer()
        self.ended = asyncio.Event()
        self.status = Status.OK
        self.last_words = ""
        self._context = context
        self._allowance = float(MAX_NEEDLESS)
        self._allowed_at = time.monotonic()

    def end(self, status: Status = Status.OK, words: str = "") -> None:
        """Close the stream with a status, unless it is closed already."""
        if not self.ended.is_set():
            # They travel in a header, as three bytes for each odd one, and clients take 8 KiB.
            cut = printable(words, 1000).encode()[:2000]
            self.status, self.last_words = status, cut.decode(errors="ignore")
            self.ended.set()

    async def send(self, response: bytes) -> None:
        """Send one encoded PlayResponse."""
        try:
            await self._context.write(response)
        except (grpc.aio.BaseError, grpc.RpcError) as error:
            raise StreamEndedError("closed its stream") from error

    async def receive(self) -> PlayRequest:
        """Wait for one message."""
        try:
            data = await self._context.read()
            if data is grpc.aio.EOF:
                raise StreamEndedError("closed its stream")
            return PlayRequest.FromString(data)
        except (grpc.aio.BaseError, grpc.RpcError) as error:
            raise StreamEndedError("closed its stream") from error
        except DecodeError:
            how = "sent bytes that are not a PlayRequest"
            raise self._refusal(Status.INVALID_ARGUMENT, how) from None

    async def answers(self, outstanding: int) -> Sequence[Answer]:
        """Wait for one message of answers, and refuse unread one that holds far too many."""
        answers = (await self.receive()).answers
        if len(answers) > 2 * outstanding + MAX_NEEDLESS:
            self.count(needed=0, needless=len(answers))
        return answers

    def count(self, needed: int, needless: int) -> None:
        """End a flood. Each answer that was needed earns one that is not, and so does time."""
        now = time.monotonic()
        earned = (now - self._allowed_at) * NEEDLESS_A_SECOND
        self._allowance = min(self._allowance + earned, MAX_NEEDLESS) + needed - needless
        self._allowed_at = now
        if self._allowance < 0:
            raise self._refusal(Status.RESOURCE_EXHAUSTED, "sent a flood of needless messages")

    def _refusal(self, status: Status, how: str) -> StreamEndedError:
        self.end(status, f"the bot {how}")
        return StreamEndedError(how)
