"""The one way to play matches. Leagues, duels, checks, servers and pages all play through it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot, OutputSink, RemoteBot
from croupier.engine.dice import Secret
from croupier.match.arena import MOST_IN_PLAY, Arena
from croupier.match.loop import Match
from croupier.match.player import Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.players.in_process import InProcessPlayer
from croupier.runner.bot_output import discard_output
from croupier.runner.event_loop import run_async

if TYPE_CHECKING:
    from croupier.server.bot_pool import BotPool


class MatchRunner:
    """Gives each bot a player, and plays tables with them in an Arena.

    A runner plays once. It launches bots as they are needed, and no process outlives the call::

        runner = MatchRunner({0: ada, 1: bob}, Secret.new(), MatchSettings())
        runner.play([Table(n, n, ruleset, (0, 1)) for n in range(1, 101)], finished.append)
    """

    def __init__(
        self,
        bots: Mapping[int, Entrant | Player],
        secret: Secret,
        settings: MatchSettings,
        output: OutputSink = discard_output,
        *,
        cores: int | None = None,
        most_in_play: int = MOST_IN_PLAY,
        pool: "BotPool | None" = None,
    ) -> None:
        """`bots` is keyed by the ids that tables use. For a person or a remote bot, give a Player.

        `output` receives what launched bots print. At most `cores` of them think at once. The
        default is the number of usable cores. With a `pool`, their processes outlive this runner.
        """
        self.players: dict[int, Player] = {
            id: InProcessPlayer(bot) if isinstance(bot, InProcessBot) else bot
            for id, bot in bots.items()
            if not isinstance(bot, LaunchedBot | RemoteBot)
        }
        self._running: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
        if launched := {id: bot for id, bot in bots.items() if isinstance(bot, LaunchedBot)}:
            from croupier.server.launched_bots import LaunchedBots  # gRPC is slow to import.

            launched_bots = LaunchedBots(launched, settings, output, cores, pool)
            self.players.update(launched_bots.players)
            self._running = launched_bots.running
        self.arena = Arena(self.players, secret, settings, most_in_play)

    def play(self, tables: Iterable[Table], on_match: Callable[[Match], None]) -> None:
        """Play the tables, and pass each finished match to `on_match` in the tables' order."""
        run_async(self.play_async(tables, on_match))

    def play_one(self, table: Table) -> Match:
        """Play one table, and return its finished match."""
        finished: list[Match] = []
        self.play([table], finished.append)
        return finished[0]

    async def play_async(self, tables: Iterable[Table], on_match: Callable[[Match], None]) -> None:
        """Do what `play` does, for a caller that is already in an event loop."""
        async with self.running():
            await self.arena.play(tables, on_match)

    async def play_as_ready(
        self, tables: Iterable[Table | None], on_progress: Callable[[Match | None], None]
    ) -> None:
        """Play the tables, and pass on matches as they finish. See `Arena.play_as_ready`."""
        async with self.running():
            await self.arena.play_as_ready(tables, on_progress)

    def running(self) -> AbstractAsyncContextManager[None]:
        """Run the launched bots' players while the body runs, for a caller that drives a Match."""
        return self._running()
