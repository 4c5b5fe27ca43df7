"""The host's end of one bot's gRPC stream, with protection against floods of messages."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from croupier.text import printable
from croupier.v1.service_pb2 import Answer, Hello, PlayRequest

Status = grpc.StatusCode

MAX_UNEXPECTED, UNEXPECTED_PER_SECOND = 500, 100


class StreamEndedError(Exception):
    """The stream has ended, and the bot can no longer be reached. The message says why."""


class Stream:
    """One bidirectional call of the Play method.

    A message is read only when it is wanted, so gRPC's flow control holds back a bot that floods
    the stream, and the flood fills none of the host's memory.
    """

    def __init__(self, context: Any) -> None:
        self.hello = Hello()
        self.peer: str = context.peer()
        self.ended = asyncio.Event()
        self.status = Status.OK
        self.status_details = ""
        self._context = context
        self._allowance = float(MAX_UNEXPECTED)
        self._refilled_at = time.monotonic()

    def end(self, status: Status = Status.OK, details: str = "") -> None:
        """Close the stream with a status, unless it is closed already."""
        if not self.ended.is_set():
            # The details are sent in an HTTP/2 trailer, where percent-encoding can triple their
            # size, and clients accept only 8 KiB of metadata.
            truncated = printable(details, 1000).encode()[:2000]
            self.status, self.status_details = status, truncated.decode(errors="ignore")
            self.ended.set()

    async def send(self, responses: Sequence[bytes]) -> None:
        """Send encoded PlayResponses."""
        try:
            for response in responses:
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
            reason = "sent bytes that are not a PlayRequest"
            raise self._refuse(Status.INVALID_ARGUMENT, reason) from None

    async def answers(self, outstanding: int) -> Sequence[Answer]:
        """Wait for one message of answers. If it holds far too many, refuse it unprocessed."""
        answers = (await self.receive()).answers
        if len(answers) > 2 * outstanding + MAX_UNEXPECTED:
            self.limit_rate(expected=0, unexpected=len(answers))
        return answers

    def limit_rate(self, expected: int, unexpected: int) -> None:
        """Rate-limit unexpected answers with a token bucket, and end the stream if it runs out.

        Each unexpected answer costs one token. The bucket refills at a steady rate, and by one
        token for each expected answer.
        """
        now = time.monotonic()
        refill = (now - self._refilled_at) * UNEXPECTED_PER_SECOND
        self._allowance = min(self._allowance + refill, MAX_UNEXPECTED) + expected - unexpected
        self._refilled_at = now
        if self._allowance < 0:
            raise self._refuse(
                Status.RESOURCE_EXHAUSTED,
                "sent a flood of messages that answer no outstanding turn",
            )

    def _refuse(self, status: Status, reason: str) -> StreamEndedError:
        self.end(status, f"the bot {reason}")
        return StreamEndedError(reason)
