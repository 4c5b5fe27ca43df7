"""The bot's end of the stream: the token, TLS, notices and reconnection."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn, Protocol

import grpc
from google.protobuf import json_format

from croupier.protocol import constants
from croupier.sdk.outbox import Outbox
from croupier.text import printable, printable_lines
from croupier.v1.service_pb2 import Answer, Hello, PlayRequest, PlayResponse

TURNS_AT_ONCE = 4096
RECONNECT_SECONDS = 60.0
_CONNECT_SECONDS = 30.0  # Longer than gRPC takes to give up on one attempt.
_HUNG_SECONDS = 5.0  # How long a bot may go on deciding after its stream has ended.
_RETRYABLE_CODES = frozenset(
    {"UNAVAILABLE", "UNKNOWN", "INTERNAL", "CANCELLED", "DEADLINE_EXCEEDED"}
)


class Responder(Protocol):
    """The source of a connection's answers: a Python bot, or a relay to another program."""

    hello: Hello
    """The bot's part of the hello. The connection adds the token, batch size and practice."""

    def answers(self, response: PlayResponse) -> Iterator[Answer]:
        """Answer each outcome and turn."""

    def forget(self) -> None:
        """Discard the state that belongs to a broken stream, before reconnecting."""

    def explain_delay(self) -> None:
        """Print what is known of why the host got no answer. Another thread calls this."""

    def abandon(self) -> None:
        """Prepare for the process to exit while `answers` hangs. Another thread calls this."""


def require_address() -> str:
    """Return the host's address from the environment, or exit with advice if it is not set."""
    if address := os.environ.get(constants.ADDRESS_VARIABLE):
        return address
    sys.exit("Start this bot with `croupier play` or `croupier connect`.")


def play(responder: Responder, address: str) -> None:
    """Connect to the host, and answer turns until it ends the stream.

    If the connection breaks, reconnect with backoff. Exit the process if the host refuses the bot,
    or cannot be reached for a minute, or if the bot hangs and its stream has ended.
    """
    lost_at = None
    while True:
        stream, began = _ClientStream(responder), time.monotonic()
        try:
            return stream.run(address)
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
        now = time.monotonic()
        if lost_at is None or stream.has_received or now - began >= _CONNECT_SECONDS:
            lost_at = now  # That stream worked, so restart the time allowed for reconnecting.
        message = printable(f"The stream to {address} ended: {details}")
        if code.name not in _RETRYABLE_CODES or now - lost_at >= RECONNECT_SECONDS:
            sys.exit(message)
        print(f"{message}. Reconnecting.", file=sys.stderr)
        responder.forget()
        time.sleep(min(max(now - lost_at, 0.25), 5))


class _ClientStream:
    def __init__(self, responder: Responder) -> None:
        self.has_received = self._is_deciding = self._has_clock = False
        self._responder = responder

    def run(self, address: str) -> None:
        outbox = Outbox(_complete_hello(self._responder.hello))
        with _open_channel(address) as channel:
            method = f"/{constants.SERVICE}/{constants.METHOD}"
            call = channel.stream_stream(
                method, PlayRequest.SerializeToString, PlayResponse.FromString
            )(outbox.requests())
            if not call.add_callback(partial(self._on_call_ended, call, outbox)):
                outbox.close()
            for response in call:
                self.has_received = True
                self._has_clock = response.move_seconds > 0
                outbox.expect(response.move_seconds)
                for notice in response.notices:
                    print(printable_lines(notice), file=sys.stderr)
                self._answer(response, outbox)

    def _answer(self, response: PlayResponse, outbox: Outbox) -> None:
        self._is_deciding = True
        try:
            answers = self._responder.answers(response)
            while not outbox.closed and (answer := next(answers, None)) is not None:
                outbox.put(answer)
        finally:
            self._is_deciding = False
        outbox.flush()

    def _on_call_ended(self, call: grpc.Call, outbox: Outbox) -> None:
        """Close the outbox. gRPC calls this on another thread, so it can watch a hung bot."""
        outbox.close()
        if not self._is_deciding:
            return
        if call.code() is not grpc.StatusCode.OK:
            print(printable(f"The bot is still deciding: {call.details()}"), file=sys.stderr)
            self._responder.explain_delay()
        if self._has_clock:  # Without one, the bot may be stopped in a debugger.
            watchdog = threading.Timer(_HUNG_SECONDS, self._exit_if_hung, [call.code()])
            watchdog.daemon = True
            watchdog.start()

    def _exit_if_hung(self, code: grpc.StatusCode) -> None:
        """End the process, because the thread that runs the strategy cannot be killed."""
        if self._is_deciding:
            self._responder.abandon()
            if code.name in _RETRYABLE_CODES:
                _exit_with_descendants(constants.RESTART_EXIT_CODE)
            print("Stopped the bot, because its strategy has hung.", file=sys.stderr)
            _exit_with_descendants(1)


def _exit_with_descendants(code: int) -> NoReturn:
    import psutil  # Imported late, because it is slow and seldom needed.

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    with suppress(OSError, ValueError):
        sys.stdout.flush()
    os._exit(code)


def _complete_hello(partial_hello: Hello) -> Hello:
    hello = Hello(turns_at_once=TURNS_AT_ONCE)
    hello.MergeFrom(partial_hello)
    hello.token = printable(os.environ.get(constants.TOKEN_VARIABLE, ""))
    if practice := os.environ.get(constants.PRACTICE_VARIABLE):
        hello.practice.SetInParent()
        try:
            json_format.Parse(practice, hello.practice)
        except json_format.ParseError as error:
            sys.exit(printable(f"{constants.PRACTICE_VARIABLE}: {error}"))
    return hello


def _open_channel(address: str) -> grpc.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    # Keepalive pings are only for a host on another machine. A local host cannot vanish unnoticed,
    # and one that is merely paused would fail them.
    if not address.startswith(("unix:", "127.")):
        options += [
            ("grpc.keepalive_time_ms", 15_000),
            ("grpc.http2.ping_timeout_ms", 20_000),
            ("grpc.http2.max_pings_without_data", 0),
        ]
    if not (trust := os.environ.get(constants.TLS_VARIABLE)):
        return grpc.insecure_channel(address, options)
    try:
        roots = None if trust == constants.SYSTEM_TRUST else Path(trust).read_bytes()
    except OSError as error:
        sys.exit(printable(f"{constants.TLS_VARIABLE}: {error}"))
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), options)
