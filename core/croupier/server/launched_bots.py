"""The players for launched bots, and probing those bots before play."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import NamedTuple

from croupier.bots.entrant import LaunchedBot, OutputSink
from croupier.match.settings import MatchSettings
from croupier.server.bot_pool import BotPool, Slot
from croupier.server.cores import Cores
from croupier.server.grpc_player import GrpcPlayer, PlayerGroup
from croupier.server.launched_player import LaunchedPlayer
from croupier.server.launcher import Launcher
from croupier.server.session import SessionLostError
from croupier.system import usable_cores


class LaunchedBots:
    """A player for each launched bot. A player borrows its bot's process at its first turn."""

    def __init__(
        self,
        bots: Mapping[int, LaunchedBot],
        settings: MatchSettings,
        output: OutputSink,
        cores: int | None,
        shared_pool: BotPool | None,
    ) -> None:
        """A `shared_pool` must be running whenever these players are."""
        pool = shared_pool or BotPool(settings, output)
        self._running_pool = nullcontext if shared_pool else pool.running
        self._group = PlayerGroup()
        free_cores = Cores(cores)

        def new_player(id: int, partner: int) -> GrpcPlayer:
            slot, bot = Slot(id, partner), bots[id]
            player = GrpcPlayer(bot.name, partial(pool.lend, slot, bot), settings, free_cores)
            player.hand_back = partial(pool.take_back, slot)
            return self._group.add(player)

        self.players = {id: LaunchedPlayer(partial(new_player, id)) for id in bots}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the players while the body runs. Only a shared pool keeps processes beyond it."""
        async with self._running_pool(), self._group.running():
            yield


class Probe(NamedTuple):
    """What was learned from starting a bot."""

    games: tuple[str, ...]
    """The games that its hello lists."""
    resident_bytes: int


async def try_starting(
    bots: Sequence[LaunchedBot], settings: MatchSettings, output: OutputSink
) -> list[Probe | SessionLostError]:
    """Probe each bot by starting it and stopping it again, or return why it did not start."""
    launcher = Launcher(settings, output)
    cores = asyncio.Semaphore(min(usable_cores(), settings.processes or usable_cores()))

    async def attempt(bot: LaunchedBot) -> Probe | SessionLostError:
        async with cores:
            try:
                session = await launcher.start(bot)
            except SessionLostError as lost:
                return lost
            try:
                return Probe(tuple(session.hello.games), session.resident_bytes())
            finally:
                session.drop("the host was only checking that the bot starts")

    async with launcher.listening():
        return await asyncio.gather(*map(attempt, bots))
