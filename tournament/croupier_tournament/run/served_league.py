"""Serving a league whose remote bots come and go. A table is played when its bots are connected."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from croupier.bots.entrant import Entrant, LaunchedBot, RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError, match_name
from croupier.match.arena import Arena
from croupier.match.player import Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.server.endpoint import Endpoint, serving
from croupier.server.remote_bots import RemoteBots, new_token, token_hash
from croupier_tournament.league.load import League
from croupier_tournament.run.blocks import BotActivity, ResultCollector
from croupier_tournament.run.recorder import Recorder
from croupier_tournament.store.unplayed import select_tables

# A table begins only while each of its bots has a short backlog of turns. A slow bot therefore
# delays only its own tables, and a bot that disconnects has few matches in play.
_MAX_BACKLOG = 16
_SWEEP_SECONDS = 0.25
_REMINDER_SECONDS = 60


def check_servable(league: League) -> None:
    """Refuse a league that has no remote bot, or whose launched bots would need restarting."""
    if not any(isinstance(bot, RemoteBot) for bot in league.bots):
        raise InputError(
            f"{league.path} has no bot with `remote = true`; add one, or use `croupier league run`"
        )
    launched = sum(isinstance(bot, LaunchedBot) for bot in league.bots)
    if launched > league.settings.processes:
        raise InputError(
            f"{league.path}: a served league keeps all of its launched bots running;"
            f" set `processes = {launched}`"
        )
    if launched and league.repeat_deals:
        raise InputError(
            f"{league.path}: a served league's launched bots would see each deal twice;"
            " remove `repeat_deals`"
        )


async def serve_league(
    recorder: Recorder,
    endpoint: Endpoint,
    settings: MatchSettings,
    renew: list[str],
    announce: Callable[[str, dict[str, str]], None],
) -> None:
    """Serve a league until every table has been played.

    `renew` names the remote bots that are to get new tokens. Once the server is listening,
    `announce` is called with its address and the newly issued tokens, by bot.
    """
    lineup, store = recorder.lineup, recorder.store
    names = {id: bot.name for id, bot in lineup.bots.items() if isinstance(bot, RemoteBot)}
    renewed = {match_name("remote bot", typed, names.values()) for typed in renew}
    holders = set(store.tokens().values())
    issued = {id: new_token() for id in names if id not in holders or names[id] in renewed}
    hashes = {hash: id for hash, id in store.tokens().items() if id not in issued}
    hashes |= {token_hash(token): id for id, token in issued.items()}
    remote_bots = RemoteBots(
        names, hashes, {each.game for each in lineup.rulesets.values()}, settings
    )
    bots: dict[int, Entrant | Player] = {**lineup.bots, **remote_bots.players}
    runner = MatchRunner(bots, lineup.secret, settings, recorder.logs.add)
    arena = runner.arena
    async with serving(endpoint, remote_bots.admit, settings) as address:
        # Tokens are stored only once the server is listening. If the port were taken, they would
        # otherwise be stored without ever being shown.
        with store.transaction():
            for id, token in issued.items():
                store.set_token(id, token_hash(token))
        announce(address, {names[id]: token for id, token in issued.items()})
        tables = _TablePicker(recorder, remote_bots, arena).tables()
        collector = ResultCollector(lineup, arena, recorder.suspensions, recorder.record)
        try:
            with recorder.playing():
                async with remote_bots.running():
                    with closing(collector):
                        await runner.play_as_ready(tables, collector.add)
        finally:
            recorder.record_activity(BotActivity(arena.incidents, arena.thinking))


class _TablePicker:
    """Picks the earliest tables in the schedule whose bots are ready."""

    def __init__(self, recorder: Recorder, remote_bots: RemoteBots, arena: Arena) -> None:
        self._recorder = recorder
        self._remote_bots = remote_bots
        self._arena = arena
        self._rounds = list(recorder.unplayed())
        self._remind_at = 0.0

    def tables(self) -> Iterator[Table | None]:
        """Yield tables, and None whenever no more can begin just now."""
        ready_at_empty_sweep: set[tuple[int, int]] = set()
        sweep_at, low_water_mark = 0.0, 0
        while self._rounds:
            ready = {
                (ruleset, bot)
                for ruleset in self._recorder.lineup.rulesets
                for bot in self._recorder.lineup.bots
                if self._is_ready(ruleset, bot)
            }
            # A sweep is slow, so it waits until half of the matches in play have ended, or for
            # `_SWEEP_SECONDS`. After a sweep that began nothing, it also waits for another bot to
            # become ready.
            is_due = self._arena.in_play <= low_water_mark or time.monotonic() > sweep_at
            if is_due and not ready <= ready_at_empty_sweep:
                left = self._tables_left()
                yield from self._sweep(set(ready))
                ready_at_empty_sweep = ready if self._tables_left() == left else set()
                sweep_at = time.monotonic() + _SWEEP_SECONDS
                low_water_mark = self._arena.in_play // 2
            self._log_absent_bots()
            yield None

    def _sweep(self, ready: set[tuple[int, int]]) -> Iterator[Table]:
        """Scan the schedule, and yield and remove each table whose bots are all ready.

        `ready` holds pairs of a ruleset's id and a bot's. A pair is dropped when its bot gets busy.
        """
        lineup = self._recorder.lineup
        for index, pending in enumerate(self._rounds):
            id = pending.ruleset
            free = np.isin(pending.tables, [bot for ruleset, bot in ready if ruleset == id])
            candidates = np.flatnonzero(free.all(axis=1))
            waiting = np.ones(len(pending.numbers), bool)
            tables = lineup.tables([select_tables(pending, candidates)])
            for at, table in zip(candidates, tables, strict=True):
                if all((id, bot) in ready for bot in table.bots):
                    waiting[at] = False
                    yield table
                    ready -= {(id, bot) for bot in table.bots if not self._is_ready(id, bot)}
            self._rounds[index] = select_tables(pending, waiting)
            if not ready:
                break
        self._rounds = [each for each in self._rounds if len(each.numbers)]

    def _is_ready(self, ruleset: int, bot: int) -> bool:
        """Tell whether a bot can begin a match. An in-process or suspended bot always can."""
        player = self._arena.timed_players.get(bot)
        if player is None or (ruleset, bot) in self._recorder.suspensions.suspended:
            return True
        is_available = bot not in self._remote_bots.players or self._remote_bots.is_connected(bot)
        return is_available and player.backlog < _MAX_BACKLOG

    def _tables_left(self) -> int:
        return sum(len(each.numbers) for each in self._rounds)

    def _log_absent_bots(self) -> None:
        if time.monotonic() > self._remind_at and (absent := self._remote_bots.absent()):
            get_logger().info("waiting", for_bots=", ".join(absent), tables=self._tables_left())
            self._remind_at = time.monotonic() + _REMINDER_SECONDS
