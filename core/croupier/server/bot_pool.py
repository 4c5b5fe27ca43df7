"""The processes of launched bots, which can be kept from one runner to the next."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from typing import NamedTuple

from croupier.bots.entrant import LaunchedBot, OutputSink
from croupier.match.settings import MatchSettings
from croupier.server.launcher import Launcher
from croupier.server.session import Session


class Slot(NamedTuple):
    """Identifies one process of a bot. A bot that fills a side has one for each partner."""

    bot: int
    partner: int


class BotPool:
    """Lends out sessions, and launches a bot only if it has no idle session.

    A process remembers what it has seen, so runners that share a pool must not share a deal.
    """

    def __init__(self, settings: MatchSettings, output: OutputSink, limit: int = 0) -> None:
        """Idle processes are stopped as needed to keep all within `limit`, unless that is 0."""
        self.wanted: Collection[int] = ()
        """The bots that are soon to play, whose idle processes are the last to be stopped."""
        self._launcher = Launcher(settings, output)
        self._limit = limit
        self._idle: dict[Slot, Session] = {}
        self._lent: set[Slot] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the bots' server while the body runs. No idle process outlives it."""
        async with self._launcher.listening():
            try:
                yield
                await asyncio.gather(*map(_stop, self._idle.values()))
            finally:
                for session in self._idle.values():
                    session.drop("the host has stopped")

    async def lend(self, slot: Slot, bot: LaunchedBot) -> Session:
        """Return a live session. Raise SessionLostError if the bot does not start."""
        self._lent.add(slot)
        if session := self._idle.pop(slot, None):
            if session.is_alive:
                return session
            session.drop("it ended while it was idle")
        if self._idle and 0 < self._limit < len(self._idle) + len(self._lent):
            await _stop(self._idle.pop(min(self._idle, key=lambda idle: idle.bot in self.wanted)))
        return await self._launcher.start(bot)

    def take_back(self, slot: Slot, session: Session | None) -> None:
        """End a loan. `session` is None if it has been dropped, or if none was borrowed."""
        self._lent.discard(slot)
        if session is not None:
            self._idle[slot] = session


async def _stop(session: Session) -> None:
    """Give a bot a moment to exit by itself, and then kill it."""
    try:
        await session.close()
    finally:
        session.drop("the host has stopped")
