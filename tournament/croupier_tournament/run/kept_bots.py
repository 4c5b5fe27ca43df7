"""Keeping launched bots alive from one block to the next."""

from collections.abc import Coroutine
from contextlib import AsyncExitStack, closing
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from croupier.bots.entrant import OutputSink
from croupier.runner.event_loop import EventLoop
from croupier_tournament.run.lineup import Lineup

if TYPE_CHECKING:
    from croupier.server.bot_pool import BotPool


class KeptBots:
    """An event loop and a pool of bots' processes, which the blocks of one generation share.

    No deal comes twice within a generation (see `BlockQueue.generation`), so a bot gains no
    knowledge of the dice by living through it.
    """

    def __init__(self, lineup: Lineup, output: OutputSink, processes: int) -> None:
        """`processes` is the most bots that may be alive, each with all of its partners."""
        self._lineup, self._output = lineup, output
        self._limit = processes * lineup.processes_a_bot
        self._loop = EventLoop()
        self._stack = AsyncExitStack()
        self._pool: BotPool | None = None
        self._generation: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        """Stop the bots. After an error or an interrupt, they are killed at once."""
        with closing(self._loop):
            self.run(self._stack.__aexit__(kind, error, traceback))

    def close(self) -> None:
        """Stop the bots, giving each a moment to exit by itself."""
        self.__exit__(None, None, None)

    def pool_for(self, generation: int) -> "BotPool | None":
        """Return the pool, first stopping the bots of any other generation.

        A lineup with no launched bot has no pool.
        """
        if self._lineup.launched and generation != self._generation:
            from croupier.server.bot_pool import BotPool  # gRPC is slow to import.

            self.run(self._stack.aclose())
            self._pool = BotPool(self._lineup.settings, self._output, self._limit)
            self.run(self._stack.enter_async_context(self._pool.running()))
            self._generation = generation
        return self._pool

    def run(self, coroutine: Coroutine[Any, Any, object]) -> None:
        """Run a coroutine on the loop that the pool uses."""
        self._loop.run(coroutine)
