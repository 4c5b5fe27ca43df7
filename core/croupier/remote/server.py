"""The gRPC server. It checks a bot's token and hands over its stream."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import DecodeError

from croupier.bots.launch import Invitation
from croupier.logs import get_logger
from croupier.protocol import MAX_MESSAGE_BYTES, METHOD, SERVICE
from croupier.v1.service_pb2 import Hello, PlayRequest, PlayResponse

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Otherwise a second server can share the port and take our bots.
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
]


class StreamEndedError(Exception):
    """The bot can no longer be reached. The message says how that came about."""


class Stream:
    """One bot's connection. Nothing is read until it is wanted, so a flood fills no memory."""

    def __init__(self, context: Any) -> None:
        self.hello = Hello()
        self.ended = asyncio.Event()
        self._context = context

    async def send(self, response: PlayResponse) -> None:
        """Send one message."""
        try:
            await self._context.write(response.SerializeToString(deterministic=True))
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
        except DecodeError as error:
            raise StreamEndedError("sent bytes that are not a PlayRequest") from error


class Server:
    """Listens on a free loopback port for the bots that it has invited."""

    def __init__(self) -> None:
        self.address = ""
        self._invited: dict[str, asyncio.Future[Stream]] = {}

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Serve for as long as the body runs."""
        server = grpc.aio.server(options=_OPTIONS)
        handler: Any = grpc.stream_stream_rpc_method_handler(self._play)
        server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(SERVICE, {METHOD: handler})]
        )
        self.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        with tempfile.TemporaryDirectory(prefix="croupier-") as folder:
            self._socket = Path(folder, "socket")
            server.add_insecure_port(f"unix:{self._socket}")
            await server.start()
            get_logger().debug("listening", address=self.address)
            try:
                yield
            finally:
                await server.stop(grace=0.2)

    @contextmanager
    def invitation(self) -> Iterator[tuple[Invitation, asyncio.Future[Stream]]]:
        """Issue a token that is good once, with the stream that will present it."""
        token = secrets.token_hex(16)
        self._invited[token] = asyncio.get_running_loop().create_future()
        try:
            yield Invitation(self.address, self._socket, token), self._invited[token]
        finally:
            self._invited.pop(token, None)

    async def _play(self, _requests: object, context: Any) -> None:
        stream = Stream(context)
        try:
            stream.hello = (await stream.receive()).hello
        except StreamEndedError:
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "begin with a hello")
        if (arrival := self._invited.pop(stream.hello.token, None)) is None:
            await context.abort(
                grpc.StatusCode.UNAUTHENTICATED, "begin with a hello that holds CROUPIER_TOKEN"
            )
            return
        arrival.set_result(stream)
        try:
            await stream.ended.wait()
        finally:
            stream.ended.set()
