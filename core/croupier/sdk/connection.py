"""The bot's end of the stream: the token, TLS, notices and reconnection."""

import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

import grpc
from google.protobuf import json_format

from croupier.protocol import constants
from croupier.sdk.outbox import Outbox
from croupier.text import printable, printable_lines
from croupier.v1.service_pb2 import Answer, Hello, PlayRequest, PlayResponse

TURNS_AT_ONCE = 4096
REDIAL_SECONDS = 60.0
_DIAL_SECONDS = 30.0  # Longer than gRPC takes to give up on one attempt.
_BROKEN = frozenset({"UNAVAILABLE", "UNKNOWN", "INTERNAL", "CANCELLED", "DEADLINE_EXCEEDED"})


class Responder(Protocol):
    """Whatever makes the decisions."""

    hello: Hello
    """What it wants. The connection adds the rest."""

    def answers(self, response: PlayResponse) -> Iterator[Answer]:
        """Answer each outcome and turn."""

    def forget(self) -> None:
        """Drop what was learned from a stream that has broken."""


def require_address() -> str:
    """Return where to dial, or exit with advice."""
    if address := os.environ.get(constants.ADDRESS_VARIABLE):
        return address
    sys.exit("Start this bot with `croupier play` or `croupier connect`.")


def play(responder: Responder, address: str) -> None:
    """Answer until the host ends the stream. Exit if it refuses, or is lost for a minute."""
    lost_at = None
    while True:
        stream, began = _ClientStream(responder), time.monotonic()
        try:
            return stream.hold(address)
        except grpc.RpcError as error:
            code, details = error.code(), error.details() or ""
        now = time.monotonic()
        if lost_at is None or stream.heard or now - began >= _DIAL_SECONDS:
            lost_at = now  # That stream worked, so the minute starts afresh.
        words = printable(f"The stream to {address} ended: {details}")
        if code.name not in _BROKEN or now - lost_at >= REDIAL_SECONDS:
            sys.exit(words)
        print(f"{words}. Dialling again.", file=sys.stderr)
        responder.forget()
        time.sleep(min(max(now - lost_at, 0.25), 5))


class _ClientStream:
    def __init__(self, responder: Responder) -> None:
        self.heard = self._is_deciding = False
        self._responder = responder

    def hold(self, address: str) -> None:
        outbox = Outbox(_with_settings(self._responder.hello))
        with _dial(address) as channel:
            method = f"/{constants.SERVICE}/{constants.METHOD}"
            call = channel.stream_stream(
                method, PlayRequest.SerializeToString, PlayResponse.FromString
            )(outbox.requests())
            if not call.add_callback(partial(self._ended, call, outbox)):
                outbox.close()
            for response in call:
                self.heard = True
                outbox.expect(response.move_seconds)
                for notice in response.notices:
                    print(printable_lines(notice), file=sys.stderr)
                self._is_deciding = True
                for answer in self._responder.answers(response):
                    outbox.put(answer)
                    if outbox.closed:
                        break
                self._is_deciding = False
                outbox.flush()

    def _ended(self, call: grpc.Call, outbox: Outbox) -> None:
        """gRPC calls this from another thread, so it can speak for a bot that hangs."""
        outbox.close()
        if self._is_deciding and call.code() is not grpc.StatusCode.OK:
            print(printable(f"The bot is still deciding: {call.details()}"), file=sys.stderr)


def _with_settings(wanted: Hello) -> Hello:
    hello = Hello(turns_at_once=TURNS_AT_ONCE)
    hello.MergeFrom(wanted)
    hello.token = printable(os.environ.get(constants.TOKEN_VARIABLE, ""))
    if practice := os.environ.get(constants.PRACTICE_VARIABLE):
        hello.practice.SetInParent()
        try:
            json_format.Parse(practice, hello.practice)
        except json_format.ParseError as error:
            sys.exit(printable(f"{constants.PRACTICE_VARIABLE}: {error}"))
    return hello


def _dial(address: str) -> grpc.Channel:
    options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    # A host on this machine cannot vanish unnoticed, but it may be paused.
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
