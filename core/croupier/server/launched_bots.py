"""A private server, and the bots that are launched to play on it."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial

from croupier.bots.entrant import Launched, Output
from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.launch.process import POLL_SECONDS, Process
from croupier.launch.start import Invitation, launch
from croupier.match.settings import Terms
from croupier.server.clock import time_limit
from croupier.server.grpc_player import RemotePlayer, playing
from croupier.server.grpc_server import Server
from croupier.server.session import LostError, Session
from croupier.server.stream import Status, Stream
from croupier.system import sandbox_socket, usable_cores

# How long a process has to exit after its stream ends, for that to count as a crash.
_EXIT_SECONDS = 1.0


@asynccontextmanager
async def launched_players(
    bots: Mapping[int, Launched], terms: Terms, output: Output, cores: int | None
) -> AsyncIterator[dict[int, RemotePlayer]]:
    """Give each bot a player, which launches it at its first turn. No process outlives the body."""
    launcher, free_cores = _Launcher(terms, output), asyncio.Semaphore(cores or usable_cores())
    players = {
        id: RemotePlayer(bot.name, partial(launcher.start, bot), terms, free_cores)
        for id, bot in bots.items()
    }
    async with launcher.listening(), playing(players.values()):
        yield players


async def try_starting(
    bots: Sequence[Launched], terms: Terms, output: Output
) -> list[tuple[str, ...] | LostError]:
    """Start each bot and stop it again. Return the games that it plays, or why it did not start."""
    launcher = _Launcher(terms, output)
    cores = asyncio.Semaphore(min(usable_cores(), terms.processes))

    async def attempt(bot: Launched) -> tuple[str, ...] | LostError:
        async with cores:
            try:
                session = await launcher.start(bot)
            except LostError as lost:
                return lost
            session.drop("that was only a roll call")
            return tuple(session.hello.games)

    async with launcher.listening():
        return await asyncio.gather(*map(attempt, bots))


class _Launcher:
    """Lets in only the bots that it starts, each with a token that is good once."""

    def __init__(self, terms: Terms, output: Output) -> None:
        self._terms = terms
        self._output = output
        self._invited: dict[str, asyncio.Future[Stream]] = {}

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        server = Server(self._admit)
        with sandbox_socket() as socket:
            address = f"127.0.0.1:{server.listen('127.0.0.1:0')}"
            if socket:
                server.listen(f"unix:{socket}")
            self._invitation = partial(Invitation, address, socket)
            get_logger().debug("listening", address=address)
            async with server.running():
                yield

    async def start(self, bot: Launched) -> Session:
        """Launch a bot and wait for its hello."""
        token = secrets.token_hex(16)
        try:
            process = launch(bot, self._invitation(token), partial(self._output, bot.name))
        except OSError as error:
            raise LostError(Cause.CRASH, f"could not be started: {error}") from error
        arrival = self._invited[token] = asyncio.get_running_loop().create_future()
        try:
            await _await_hello(process, arrival, self._terms.start_seconds)
        except BaseException:
            process.kill()
            raise
        finally:
            self._invited.pop(token, None)
        return _LaunchedSession(arrival.result(), self._terms, process)

    async def _admit(self, stream: Stream) -> None:
        if arrival := self._invited.pop(stream.hello.token, None):
            arrival.set_result(stream)
        else:
            stream.end(Status.UNAUTHENTICATED, "the hello must hold CROUPIER_TOKEN")


class _LaunchedSession(Session):
    """A session that lasts as long as its process."""

    def __init__(self, stream: Stream, terms: Terms, process: Process) -> None:
        super().__init__(stream, terms)
        self._process = process

    @property
    def is_alive(self) -> bool:
        return super().is_alive and self._process.is_running()

    async def loss(self, how: str = "closed its stream") -> LostError:
        """Find out whether the stream ended because the process did."""
        if self._stream.status is Status.OK and await self._process.exits_within(_EXIT_SECONDS):
            return LostError(Cause.CRASH, self._process.ending())
        return await super().loss(how)

    def explain(self, error: str) -> str:
        return error + self._process.cap_behind(error)

    async def dismiss(self) -> None:
        await super().dismiss()
        await self._process.exits_within(_EXIT_SECONDS)

    def drop(self, why: str) -> None:
        self._process.kill()
        super().drop(why)


async def _await_hello(process: Process, arrival: asyncio.Future[Stream], seconds: float) -> None:
    try:
        async with time_limit(seconds):
            while process.is_running() and not arrival.done():
                await asyncio.wait([arrival], timeout=POLL_SECONDS)
    except TimeoutError:
        raise LostError(Cause.TIMEOUT, f"did not connect within {seconds:g} s") from None
    if not arrival.done():
        process.kill()
        said = process.last_words()
        raise LostError(Cause.CRASH, f"{process.ending()} at start" + (said and f": {said}"))
