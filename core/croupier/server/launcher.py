"""Launching bots, and the private gRPC server that they connect to."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from functools import partial

from croupier.bots.entrant import LaunchedBot, OutputSink
from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.launch.capacity import resident_bytes
from croupier.launch.diagnosis import missing_grant_hint, missing_part_hint
from croupier.launch.process import POLL_SECONDS, SupervisedProcess
from croupier.launch.start import ConnectionDetails, launch
from croupier.match.settings import MatchSettings
from croupier.server.clock import time_limit
from croupier.server.grpc_server import GrpcServer
from croupier.server.relay_reports import answer_mistake, hello_mistake
from croupier.server.session import Session, SessionLostError
from croupier.server.stream import Status, Stream
from croupier.server.throttle import Throttle
from croupier.system import sandbox_socket, unix_address, usable_cores

# How long a process has to exit after its stream ends, for that to count as a crash.
_EXIT_SECONDS = 1.0
_USUAL_START_SECONDS, _USUAL_EXIT_SECONDS = 2.0, 0.3
_PLACES_A_CORE = 2


class LaunchedSession(Session):
    """A session that lasts as long as its process."""

    def __init__(
        self,
        stream: Stream,
        settings: MatchSettings,
        process: SupervisedProcess,
        bot: LaunchedBot,
        exits: Throttle,
    ) -> None:
        super().__init__(stream, settings, pid=process.pid)
        self._process = process
        self._bot = bot
        self._exits = exits

    @property
    def is_alive(self) -> bool:
        return super().is_alive and self._process.is_running()

    def resident_bytes(self) -> int:
        """Measure the memory that the bot's processes and its supervisor take."""
        return resident_bytes(self._process.pid)

    async def diagnose_loss(self, detail: str = "closed its stream") -> SessionLostError:
        """Report a crash if the stream ended because the process did, and else a disconnection."""
        if self._stream.status is Status.OK and await self._process.exits_within(_EXIT_SECONDS):
            detail = self._process.describe_exit()
            hint = missing_grant_hint(self._bot, "\n".join(self._process.last_lines()[-10:]))
            return SessionLostError(Cause.CRASH, detail + hint)
        return await super().diagnose_loss(detail)

    def redact(self, text: str) -> str:
        return self._process.redactor.text(text)

    def annotate_error(self, error: str) -> str:
        return error + self._process.limit_hint(error) + missing_part_hint(self._bot, error)

    async def close(self) -> None:
        async with self._exits.place():
            await super().close()
            await self._process.exits_within(_EXIT_SECONDS)

    def drop(self, why: str) -> None:
        self._process.kill()
        super().drop(why)


class _RelayedSession(LaunchedSession):
    """A session with a `lines` bot, whose relay can tell what is wrong with its output."""

    async def diagnose_timeout(self, detail: str, ids: Collection[int]) -> SessionLostError:
        self._stream.end(Status.UNAVAILABLE, detail)  # This prompts the relay to report.
        return SessionLostError(Cause.TIMEOUT, detail + await answer_mistake(self._process, ids))


class Launcher:
    """Starts bots, and admits only their streams, by giving each launch a single-use token."""

    def __init__(self, settings: MatchSettings, output: OutputSink) -> None:
        self._settings = settings
        self._output = output
        self._awaiting_hello: dict[str, asyncio.Future[Stream]] = {}
        self._starts = Throttle(_PLACES_A_CORE * usable_cores(), _USUAL_START_SECONDS)
        self._exits = Throttle(_PLACES_A_CORE * usable_cores(), _USUAL_EXIT_SECONDS)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        """Run the server while the body runs."""
        server = GrpcServer(self._admit)
        with sandbox_socket() as socket:
            address = f"127.0.0.1:{server.listen('127.0.0.1:0')}"
            if socket:
                server.listen(unix_address(socket))
            self._connection = partial(ConnectionDetails, address, socket)
            get_logger().debug("listening", address=address)
            async with server.running():
                yield

    async def start(self, bot: LaunchedBot) -> LaunchedSession:
        """Launch a bot when its turn comes, and wait for its hello. Its clock starts only then."""
        async with self._starts.place():
            return await self._start_now(bot)

    async def _start_now(self, bot: LaunchedBot) -> LaunchedSession:
        token = secrets.token_hex(16)
        try:
            process = launch(bot, self._connection(token), partial(self._output, bot.name))
        except OSError as error:
            raise SessionLostError(Cause.CRASH, f"could not be started: {error}") from error
        connected = self._awaiting_hello[token] = asyncio.get_running_loop().create_future()
        try:
            await _await_hello(bot, process, connected, self._settings.start_seconds)
        except BaseException:
            process.kill()
            raise
        finally:
            self._awaiting_hello.pop(token, None)
        session = _RelayedSession if bot.speaks_lines else LaunchedSession
        return session(connected.result(), self._settings, process, bot, self._exits)

    async def _admit(self, stream: Stream) -> None:
        if connected := self._awaiting_hello.pop(stream.hello.token, None):
            connected.set_result(stream)
        else:
            stream.end(Status.UNAUTHENTICATED, "the hello must hold CROUPIER_TOKEN")


async def _await_hello(
    bot: LaunchedBot, process: SupervisedProcess, connected: asyncio.Future[Stream], seconds: float
) -> None:
    try:
        async with time_limit(seconds, process.pid):
            while process.is_running() and not connected.done():
                await asyncio.wait([connected], timeout=POLL_SECONDS)
    except TimeoutError:
        mistake = hello_mistake(process) if bot.speaks_lines else ""
        detail = f"did not connect within {seconds:g} s{mistake}"
        raise SessionLostError(Cause.TIMEOUT, detail) from None
    if not connected.done():
        process.kill()
        last_line = process.last_line()
        detail = f"{process.describe_exit()} at start" + (last_line and f": {last_line}")
        raise SessionLostError(Cause.CRASH, detail)
