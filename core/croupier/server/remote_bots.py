"""Authenticating a league's remote bots by their tokens, and tracking their connections."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from functools import partial

from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.match.settings import MatchSettings
from croupier.server.clock import time_limit
from croupier.server.grpc_player import GrpcPlayer, PlayerGroup
from croupier.server.session import Session, SessionLostError
from croupier.server.stream import Status, Stream
from croupier.server.tokens import token_hash


class RemoteBots:
    """Tracks which remote bots are connected, and has a player for each one, connected or not."""

    def __init__(
        self,
        names: Mapping[int, str],
        tokens: Mapping[str, int],
        games: Collection[str],
        settings: MatchSettings,
    ) -> None:
        """`tokens` maps the hash of each token to its bot's id."""
        self._connections = {id: _Connection(name, settings) for id, name in names.items()}
        self._tokens = tokens
        self._games = games
        self.players = {
            id: GrpcPlayer(connection.name, connection.session, settings, cores=None)
            for id, connection in self._connections.items()
        }
        for id, player in self.players.items():
            player.is_connected = partial(self.is_connected, id)

    def is_connected(self, bot: int) -> bool:
        """Tell whether a bot has a stream open."""
        return self._connections[bot].is_open

    def absent(self) -> list[str]:
        """Name the bots that are not connected."""
        return [
            connection.name for connection in self._connections.values() if not connection.is_open
        ]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the players while the body runs, and then end every bot's stream."""
        async with PlayerGroup(self.players.values()).running():
            yield
            for connection in self._connections.values():
                connection.stop_waiting()
        for connection in self._connections.values():
            if connection.stream is not None:
                connection.stream.end()

    async def admit(self, stream: Stream) -> None:
        """Attach a new stream to the bot whose token is in its hello, or else refuse it."""
        bot = self._tokens.get(token_hash(stream.hello.token), -1)
        if (connection := self._connections.get(bot)) is None:
            get_logger().debug("token refused", peer=stream.peer)
            why = "that token is not valid" if stream.hello.token else "a league needs a token"
            stream.end(Status.UNAUTHENTICATED, f"{why}; ask the organiser for one")
        elif stream.hello.games and not set(self._games) <= set(stream.hello.games):
            games = ", ".join(sorted(self._games))
            stream.end(Status.FAILED_PRECONDITION, f"a bot in this league must play {games}")
        else:
            connection.attach(stream)
            self.players[bot].wake()
            log = get_logger().bind(bot=connection.name)
            log.info("connected", peer=stream.peer, absent=len(self.absent()))
            try:
                await stream.ended.wait()
            finally:
                log.info("disconnected", why=stream.status_details or "its stream ended")


class _Connection:
    """One remote bot's current stream, which is replaced each time that the bot reconnects."""

    def __init__(self, name: str, settings: MatchSettings) -> None:
        self.name = name
        self.stream: Stream | None = None
        self._settings = settings
        self._state_changed = asyncio.Event()
        self._absence_penalised = False
        self._should_wait = True

    @property
    def is_open(self) -> bool:
        return self.stream is not None and not self.stream.ended.is_set()

    def attach(self, stream: Stream) -> None:
        """Replace the current stream, which may be half-open after a network failure."""
        if self.stream is not None:
            self.stream.end(Status.ABORTED, "another connection has taken over with this token")
        self.stream = stream
        self._state_changed.set()

    def stop_waiting(self) -> None:
        self._should_wait = False
        self._state_changed.set()

    async def session(self) -> Session:
        """Wait until the bot is connected, and return a new session.

        The first wait of an absence times out after `reconnect_seconds`, which costs the bot one
        match. Its other matches then wait without a limit until it reconnects.
        """
        seconds = float("inf") if self._absence_penalised else self._settings.reconnect_seconds
        try:
            async with time_limit(seconds):
                while not self.is_open:
                    if not self._should_wait:
                        raise TimeoutError
                    self._state_changed.clear()
                    await self._state_changed.wait()
        except TimeoutError:
            self._absence_penalised = True
            raise SessionLostError(
                Cause.DISCONNECTION, f"did not reconnect within {seconds:g} s"
            ) from None
        self._absence_penalised = False
        assert self.stream is not None
        return Session(self.stream, self._settings)
