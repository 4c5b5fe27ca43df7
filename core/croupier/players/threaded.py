"""The player for an installed bot that must not hold up a server while it thinks."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from croupier.bots.entrant import InProcessBot
from croupier.engine.faults import Cause
from croupier.errors import GameError, describe_error
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn
from croupier.players.in_process import InProcessPlayer


class ThreadedPlayer(InProcessPlayer):
    """Answers each turn in a thread of its own."""

    def __init__(self, bot: InProcessBot) -> None:
        super().__init__(bot)
        self.name = bot.name
        self._thread = ThreadPoolExecutor(1)
        self._loop = asyncio.get_running_loop()

    def sit(self, match: Match, seat: int) -> Chooser:
        return partial(self._put_off, match, super().sit(match, seat))

    def close(self) -> None:
        """Drop the turns that it has not begun."""
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _put_off(self, match: Match, ask: Chooser, turn: Turn) -> object:
        self._thread.submit(self._think, match, ask, turn)
        return LATER

    def _think(self, match: Match, ask: Chooser, turn: Turn) -> None:
        try:
            reply = partial(match.answer, ask(turn))
        except GameError as error:
            reply = partial(match.abandon, describe_error(error))
        except (Exception, SystemExit) as error:
            reply = partial(match.fail, Cause.CRASH, describe_error(error))
        with suppress(RuntimeError):  # The server has stopped.
            self._loop.call_soon_threadsafe(reply)
