"""The gRPC server, which reads each stream's hello and then passes the stream to a handler."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

import grpc

from croupier.errors import InputError
from croupier.protocol.constants import METHOD, SERVICE
from croupier.server.stream import Status, Stream, StreamEndedError

MAX_REQUEST_BYTES = 2**20
MAX_STREAMS = 1000
MAX_NAME_LENGTH = 100
HELLO_SECONDS = 10

StreamHandler: TypeAlias = Callable[[Stream], Awaitable[None]]
"""Takes over a stream whose hello has been read. It must make sure that the stream is ended."""

_STOPPING = Status.UNAVAILABLE, "the host has stopped"
_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Otherwise a second server can share the port and take our bots.
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    ("grpc.http2.bdp_probe", 0),  # Otherwise gRPC grows its buffers for a bot that floods it.
    ("grpc.max_allowed_incoming_connections", 2 * MAX_STREAMS),
    ("grpc.keepalive_permit_without_calls", 1),
    # The protocol lets a bot ping every 5 s. This is lower to allow for jitter, because gRPC closes
    # a connection after three pings that come too soon.
    ("grpc.http2.min_ping_interval_without_data_ms", 4000),
]


class GrpcServer:
    """Serves the Play method. Call `listen` for each address, and then enter `running`."""

    def __init__(self, admit: StreamHandler, ping_timeout_seconds: float = math.inf) -> None:
        """A peer that answers no ping for `ping_timeout_seconds` is disconnected."""
        self._admit = admit
        self._streams: set[Stream] = set()
        self._is_stopping = False
        self.grpc = grpc.aio.server(
            options=[*_OPTIONS, *_keepalive_options(ping_timeout_seconds)],
            maximum_concurrent_rpcs=MAX_STREAMS,
        )
        handler: Any = grpc.stream_stream_rpc_method_handler(self._play)
        self.grpc.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(SERVICE, {METHOD: handler})]
        )

    def listen(self, address: str, credentials: grpc.ServerCredentials | None = None) -> int:
        """Add an address, and return its port."""
        try:
            if credentials is None:
                return self.grpc.add_insecure_port(address)
            return self.grpc.add_secure_port(address, credentials)
        except RuntimeError:
            raise InputError(
                f"cannot listen on {address}; another server may have it, so choose another --port"
            ) from None

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Serve for as long as the body runs."""
        await self.grpc.start()
        try:
            yield
        finally:
            # gRPC prints a traceback for each handler that is still waiting when the loop ends.
            self._is_stopping = True
            for stream in self._streams:
                stream.end(*_STOPPING)
            await self.grpc.stop(grace=0.2)

    async def _play(self, _requests: object, context: Any) -> None:
        self._streams.add(stream := Stream(context))
        try:
            if self._is_stopping:
                stream.end(*_STOPPING)
            elif await _read_hello(stream):
                await self._admit(stream)
            await stream.ended.wait()
        finally:
            stream.end()
            self._streams.remove(stream)
        if stream.status is not Status.OK:
            await context.abort(stream.status, stream.status_details)


async def _read_hello(stream: Stream) -> bool:
    """Read the stream's hello. If it is late or invalid, end the stream and return False."""
    try:
        async with asyncio.timeout(HELLO_SECONDS):
            request = await stream.receive()
    except TimeoutError:
        stream.end(Status.DEADLINE_EXCEEDED, f"send a hello within {HELLO_SECONDS} s")
    except StreamEndedError:
        stream.end(Status.INVALID_ARGUMENT, "begin with a hello")
    else:
        stream.hello = request.hello
        if not request.HasField("hello"):
            stream.end(Status.INVALID_ARGUMENT, "begin with a hello")
        elif len(request.hello.name) > MAX_NAME_LENGTH:
            stream.end(
                Status.INVALID_ARGUMENT, f"a name may have at most {MAX_NAME_LENGTH} characters"
            )
    return not stream.ended.is_set()


def _keepalive_options(seconds: float) -> Sequence[tuple[str, int]]:
    if math.isinf(seconds):
        return []
    return [
        ("grpc.keepalive_time_ms", 10_000),
        ("grpc.keepalive_timeout_ms", round(1000 * seconds)),
        ("grpc.http2.ping_timeout_ms", round(1000 * seconds)),
        ("grpc.http2.max_pings_without_data", 0),
    ]
