"""A server, and the bots that are launched to play on it."""

import asyncio
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial

from croupier.bots.entrant import Launched, Output
from croupier.remote.player import RemotePlayer
from croupier.remote.server import Server
from croupier.remote.session import LostError, Session
from croupier.terms import Terms


@asynccontextmanager
async def remote_players(
    bots: Mapping[int, Launched], terms: Terms, output: Output
) -> AsyncIterator[dict[int, RemotePlayer]]:
    """Give each bot a player, which launches it at its first turn. No process outlives the body."""
    server, cores = Server(), _cores()
    players = {
        id: RemotePlayer(
            bot.name,
            partial(Session.start, bot, server, terms, partial(output, bot.name)),
            terms,
            cores,
        )
        for id, bot in bots.items()
    }
    async with server.listening():
        try:
            async with asyncio.TaskGroup() as group:
                for player in players.values():
                    group.create_task(player.run())
                yield players
                for player in players.values():
                    player.finish()
        except BaseExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            for player in players.values():
                player.drop()


async def try_starting(
    bots: Sequence[Launched], terms: Terms, output: Output
) -> list[tuple[str, ...] | LostError]:
    """Start each bot and stop it again. Return the games that it plays, or why it did not start."""
    server, cores = Server(), _cores()

    async def attempt(bot: Launched) -> tuple[str, ...] | LostError:
        async with cores:
            try:
                session = await Session.start(bot, server, terms, partial(output, bot.name))
            except LostError as lost:
                return lost
            session.kill()
            return tuple(session.hello.games)

    async with server.listening():
        return await asyncio.gather(*map(attempt, bots))


def _cores() -> asyncio.Semaphore:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return asyncio.Semaphore(usable or 1)
