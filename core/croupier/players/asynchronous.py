"""Answering turns for an in-process bot whose `choose` is a coroutine function."""

import asyncio
from typing import Any

from croupier.bots.strategy import CONCURRENT_TURNS
from croupier.engine.faults import Cause
from croupier.errors import GameError, describe_error
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn


class TurnTasks:
    """Thinks about each of a bot's turns in a task on the host's event loop."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(CONCURRENT_TURNS)
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, match: Match, choose: Chooser, turn: Turn) -> object:
        """Begin to think about a turn. The match gets the answer later."""
        self._tasks.add(task := asyncio.create_task(self._think(match, choose, turn)))
        task.add_done_callback(self._tasks.discard)
        return LATER

    async def _think(self, match: Match, choose: Any, turn: Turn) -> None:
        try:
            async with self._places:
                match.answer(await choose(turn))
        except (Exception, SystemExit) as error:
            report_error(match, error)


def report_error(match: Match, error: BaseException) -> None:
    """Void a waiting match for an error of its game. For any other error, blame the bot."""
    if isinstance(error, GameError):
        match.abandon(describe_error(error))
    else:
        match.fail(Cause.CRASH, describe_error(error))
