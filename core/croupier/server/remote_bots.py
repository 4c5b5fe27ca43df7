"""Where a league's remote bots dial in, each with its token."""

import asyncio
import hashlib
import secrets
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager

from croupier.console.logs import get_logger
from croupier.engine.faults import Cause
from croupier.match.settings import MatchSettings
from croupier.server.clock import time_limit
from croupier.server.grpc_player import GrpcPlayer, running_players
from croupier.server.session import Session, SessionLostError
from croupier.server.stream import Status, Stream


def new_token() -> str:
    """Make a token. It has too many bits to guess, so a quick hash is enough to keep it by."""
    return secrets.token_hex(16)


def token_hash(token: str) -> str:
    """Return the form in which a token is stored."""
    return hashlib.sha256(token.strip().encode()).hexdigest()


class RemoteBots:
    """Knows who is connected, and has a player for each bot whether it is or not."""

    def __init__(
        self,
        names: Mapping[int, str],
        tokens: Mapping[str, int],
        games: Collection[str],
        settings: MatchSettings,
    ) -> None:
        """`tokens` gives a bot's id by the hash of its token."""
        self._doors = {id: _Connection(name, settings) for id, name in names.items()}
        self._tokens = tokens
        self._games = games
        self.players = {
            id: GrpcPlayer(door.name, door.session, settings, cores=None)
            for id, door in self._doors.items()
        }

    def is_connected(self, bot: int) -> bool:
        """Tell whether a bot has a stream open."""
        return self._doors[bot].is_open

    def absent(self) -> list[str]:
        """Name the bots that are not connected."""
        return [door.name for door in self._doors.values() if not door.is_open]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Have the players ask their turns while the body runs, and then send everyone home."""
        async with running_players(self.players.values()):
            yield
            for door in self._doors.values():
                door.stop_waiting()
        for door in self._doors.values():
            if door.stream is not None:
                door.stream.end()

    async def admit(self, stream: Stream) -> None:
        """Give a stream to the bot whose token it holds."""
        door = self._doors.get(self._tokens.get(token_hash(stream.hello.token), -1))
        if door is None:
            get_logger().debug("token refused", peer=stream.peer)
            why = "that token is not valid" if stream.hello.token else "a league needs a token"
            stream.end(Status.UNAUTHENTICATED, f"{why}; ask the organiser for one")
        elif stream.hello.games and not set(self._games) <= set(stream.hello.games):
            games = ", ".join(sorted(self._games))
            stream.end(Status.FAILED_PRECONDITION, f"a bot in this league must play {games}")
        else:
            door.enter(stream)
            log = get_logger().bind(bot=door.name)
            log.info("connected", peer=stream.peer, absent=len(self.absent()))
            try:
                await stream.ended.wait()
            finally:
                log.info("left", why=stream.last_words or "its stream ended")


class _Connection:
    """One bot's streams, one after another."""

    def __init__(self, name: str, settings: MatchSettings) -> None:
        self.name = name
        self.stream: Stream | None = None
        self._settings = settings
        self._knocked = asyncio.Event()
        self._has_paid = False
        self._is_wanted = True

    @property
    def is_open(self) -> bool:
        return self.stream is not None and not self.stream.ended.is_set()

    def enter(self, stream: Stream) -> None:
        """The newer stream wins, since the older may be one whose network vanished."""
        if self.stream is not None:
            self.stream.end(Status.ABORTED, "another connection has taken over with this token")
        self.stream = stream
        self._knocked.set()

    def stop_waiting(self) -> None:
        self._is_wanted = False
        self._knocked.set()

    async def session(self) -> Session:
        """Wait for the bot. An absence costs it one match, and the others wait until it is back."""
        seconds = float("inf") if self._has_paid else self._settings.reconnect_seconds
        try:
            async with time_limit(seconds):
                while not self.is_open:
                    if not self._is_wanted:
                        raise TimeoutError
                    self._knocked.clear()
                    await self._knocked.wait()
        except TimeoutError:
            self._has_paid = True
            raise SessionLostError(
                Cause.DISCONNECTION, f"was not back within {seconds:g} s"
            ) from None
        self._has_paid = False
        assert self.stream is not None
        return Session(self.stream, self._settings)
