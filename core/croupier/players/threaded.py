"""The player for an in-process bot that must not block a server's event loop while it thinks."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from croupier.bots.entrant import InProcessBot
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn
from croupier.players.asynchronous import report_error
from croupier.players.in_process import InProcessPlayer


class ThreadedPlayer(InProcessPlayer):
    """Answers turns one at a time in a worker thread, which belongs to this player alone."""

    def __init__(self, bot: InProcessBot) -> None:
        super().__init__(bot)
        self.name = bot.name
        self._strategies = bot.strategy
        self._thread = ThreadPoolExecutor(1)
        self._loop = asyncio.get_running_loop()

    def sit(self, match: Match, seat: int) -> Chooser:
        choose = super().sit(match, seat)
        is_async = self._strategies(match.ruleset.game).is_async
        return choose if is_async else partial(self._submit, match, choose)

    def close(self) -> None:
        """Shut down the thread without waiting for it, and cancel the turns that are queued."""
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _submit(self, match: Match, choose: Chooser, turn: Turn) -> object:
        self._thread.submit(self._choose_in_thread, match, choose, turn)
        return LATER

    def _choose_in_thread(self, match: Match, choose: Chooser, turn: Turn) -> None:
        try:
            reply = partial(match.answer, choose(turn))
        except (Exception, SystemExit) as error:
            reply = partial(report_error, match, error)
        with suppress(RuntimeError):  # The event loop has closed, as the server has stopped.
            self._loop.call_soon_threadsafe(reply)
