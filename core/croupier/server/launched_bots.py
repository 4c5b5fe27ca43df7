"""Launching bots, and the private gRPC server that they connect to."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial

from croupier.bots.entrant import LaunchedBot, OutputSink
from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.launch.diagnosis import missing_part_hint
from croupier.launch.process import POLL_SECONDS, SupervisedProcess
from croupier.launch.start import ConnectionDetails, launch
from croupier.match.settings import MatchSettings
from croupier.server.clock import time_limit
from croupier.server.cores import Cores
from croupier.server.grpc_player import GrpcPlayer, PlayerGroup
from croupier.server.grpc_server import GrpcServer
from croupier.server.launched_player import LaunchedPlayer
from croupier.server.relay_reports import answer_mistake, hello_mistake
from croupier.server.session import Session, SessionLostError
from croupier.server.stream import Status, Stream
from croupier.server.throttle import Throttle
from croupier.system import sandbox_socket, unix_address, usable_cores

# How long a process has to exit after its stream ends, for that to count as a crash.
_EXIT_SECONDS = 1.0
_USUAL_START_SECONDS, _USUAL_EXIT_SECONDS = 2.0, 0.3
_PLACES_A_CORE = 2


class LaunchedBots:
    """A player for each launched bot. A player starts its bot's process at its first turn."""

    def __init__(
        self,
        bots: Mapping[int, LaunchedBot],
        settings: MatchSettings,
        output: OutputSink,
        cores: int | None,
    ) -> None:
        self._launcher = _Launcher(settings, output)
        self._group = PlayerGroup()
        free_cores = Cores(cores)

        def new_process(bot: LaunchedBot) -> GrpcPlayer:
            start = partial(self._launcher.start, bot)
            return self._group.add(GrpcPlayer(bot.name, start, settings, free_cores))

        self.players = {id: LaunchedPlayer(partial(new_process, bot)) for id, bot in bots.items()}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the server and the players while the body runs. No bot's process outlives it."""
        async with self._launcher.listening(), self._group.running():
            yield


async def try_starting(
    bots: Sequence[LaunchedBot], settings: MatchSettings, output: OutputSink
) -> list[tuple[str, ...] | SessionLostError]:
    """Probe each bot by starting it and stopping it again.

    For each bot, return the games that its hello lists, or the reason that it did not start.
    """
    launcher = _Launcher(settings, output)
    cores = asyncio.Semaphore(min(usable_cores(), settings.processes))

    async def attempt(bot: LaunchedBot) -> tuple[str, ...] | SessionLostError:
        async with cores:
            try:
                session = await launcher.start(bot)
            except SessionLostError as lost:
                return lost
            session.drop("the host was only checking that the bot starts")
            return tuple(session.hello.games)

    async with launcher.listening():
        return await asyncio.gather(*map(attempt, bots))


class _Launcher:
    """Starts bots, and admits only their streams, by giving each launch a single-use token."""

    def __init__(self, settings: MatchSettings, output: OutputSink) -> None:
        self._settings = settings
        self._output = output
        self._awaiting_hello: dict[str, asyncio.Future[Stream]] = {}
        self._starts = Throttle(_PLACES_A_CORE * usable_cores(), _USUAL_START_SECONDS)
        self._exits = Throttle(_PLACES_A_CORE * usable_cores(), _USUAL_EXIT_SECONDS)

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        server = GrpcServer(self._admit)
        with sandbox_socket() as socket:
            address = f"127.0.0.1:{server.listen('127.0.0.1:0')}"
            if socket:
                server.listen(unix_address(socket))
            self._connection = partial(ConnectionDetails, address, socket)
            get_logger().debug("listening", address=address)
            async with server.running():
                yield

    async def start(self, bot: LaunchedBot) -> Session:
        """Launch a bot when its turn comes, and wait for its hello. Its clock starts only then."""
        async with self._starts.place():
            return await self._start_now(bot)

    async def _start_now(self, bot: LaunchedBot) -> Session:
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
        session = _RelayedSession if bot.speaks_lines else _LaunchedSession
        return session(connected.result(), self._settings, process, bot, self._exits)

    async def _admit(self, stream: Stream) -> None:
        if connected := self._awaiting_hello.pop(stream.hello.token, None):
            connected.set_result(stream)
        else:
            stream.end(Status.UNAUTHENTICATED, "the hello must hold CROUPIER_TOKEN")


class _LaunchedSession(Session):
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

    async def diagnose_loss(self, detail: str = "closed its stream") -> SessionLostError:
        """Report a crash if the stream ended because the process did, and else a disconnection."""
        if self._stream.status is Status.OK and await self._process.exits_within(_EXIT_SECONDS):
            return SessionLostError(Cause.CRASH, self._process.describe_exit())
        return await super().diagnose_loss(detail)

    def annotate_error(self, error: str) -> str:
        return error + self._process.limit_hint(error) + missing_part_hint(self._bot, error)

    async def close(self) -> None:
        async with self._exits.place():
            await super().close()
            await self._process.exits_within(_EXIT_SECONDS)

    def drop(self, why: str) -> None:
        self._process.kill()
        super().drop(why)


class _RelayedSession(_LaunchedSession):
    """A session with a `lines` bot, whose relay can tell what is wrong with its output."""

    async def diagnose_timeout(self, detail: str, ids: Collection[int]) -> SessionLostError:
        self._stream.end(Status.UNAVAILABLE, detail)  # This prompts the relay to report.
        return SessionLostError(Cause.TIMEOUT, detail + await answer_mistake(self._process, ids))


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
