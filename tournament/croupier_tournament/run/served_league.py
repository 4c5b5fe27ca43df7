"""Serving a league whose remote bots come and go. A table is played when its bots are connected."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import product

import numpy as np

from croupier.bots.entrant import Entrant, LaunchedBot, RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError, match_name
from croupier.launch.capacity import process_limit
from croupier.match.player import Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.runner.match_runner import MatchRunner
from croupier.server.endpoint import Endpoint, serving
from croupier.server.remote_bots import RemoteBots
from croupier.server.tokens import new_token, token_hash
from croupier.system import usable_cores
from croupier_tournament.league.load import League
from croupier_tournament.run.collector import Collector, Delivery
from croupier_tournament.run.lineup import processes_a_bot
from croupier_tournament.run.recorder import Recorder
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.store.backlog import select_tables

_REMINDER_SECONDS = 60


def check_servable(league: League) -> None:
    """Refuse a league that has no remote bot, or whose launched bots would need restarting."""
    if not league.has_remote_bots:
        raise InputError(
            f"{league.path} has no bot with `remote = true`; add one, or use `croupier league run`"
        )
    launched = sum(isinstance(bot, LaunchedBot) for bot in league.bots)
    launched *= processes_a_bot(league.rulesets)
    if launched > process_limit(league.settings, league.bots):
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

    def on_listening(address: str) -> None:
        # Tokens are stored only once the server is listening. If the port were taken, they would
        # otherwise be stored without ever being shown.
        with store.transaction():
            for id, token in issued.items():
                store.set_token(id, token_hash(token))
        announce(address, {names[id]: token for id, token in issued.items()})

    await serve_backlog(recorder, endpoint, settings, hashes, on_listening)


async def serve_backlog(
    recorder: Recorder,
    endpoint: Endpoint,
    settings: MatchSettings,
    hashes: Mapping[str, int],
    on_listening: Callable[[str], None],
    *,
    stays_open: bool = False,
) -> None:
    """Play an open league with the remote bots whose ids are in `hashes`, by their tokens' hashes.

    With `stays_open`, this goes on until it is cancelled. The bots are then not told that the
    league is over, so they reconnect to the next server.
    """
    lineup = recorder.lineup
    names = {id: bot.name for id, bot in lineup.bots.items() if isinstance(bot, RemoteBot)}
    remote_bots = RemoteBots(
        names, hashes, {each.game for each in lineup.rulesets.values()}, settings
    )
    bots: dict[int, Entrant | Player] = {**lineup.bots, **remote_bots.players}
    runner = MatchRunner(bots, lineup.secret, settings, recorder.logs.add)
    async with serving(endpoint, remote_bots.admit, settings) as address:
        on_listening(address)
        await _ServedPlay(recorder, remote_bots, runner).play(stays_open=stays_open)


class _ServedPlay:
    """Plays the backlog with whichever remote bots are connected, until no match is owed."""

    def __init__(self, recorder: Recorder, remote_bots: RemoteBots, runner: MatchRunner) -> None:
        self._recorder = recorder
        self._backlog = recorder.backlog
        self._remote_bots = remote_bots
        self._runner = runner
        self._told: set[tuple[int, int, tuple[int, ...]]] = set()
        self._remind_at = 0.0
        is_connected = {id: player.is_connected for id, player in remote_bots.players.items()}
        self._collector = Collector(
            recorder.lineup,
            runner.arena,
            usable_cores(),
            recorder.forfeits,
            self._record,
            recorder.store.progress,
            is_connected,
        )

    async def play(self, *, stays_open: bool) -> None:
        self._tell_of_suspensions()
        tables = self._collector.picker.tables(self._tables())
        try:
            with self._recorder.playing():
                async with self._remote_bots.running():
                    await self._runner.play_as_ready(tables, self._collector.add)
                    if stays_open:
                        self._collector.flush()
                        await asyncio.Event().wait()
        finally:
            self._recorder.record(self._collector.last_delivery())

    def _tables(self) -> Iterator[Table | None]:
        """Yield the tables that are due, and None while each of them has a bot that is away."""
        last_scan = None
        while self._backlog.owed:
            if (state := (self._awaited(), self._backlog.returns)) == last_scan:
                self._log_absent_bots()
                yield None
                continue
            last_scan = state
            for index in range(len(self._backlog.rounds)):
                due, awaited = self._backlog.due(index), self._awaited()
                away = [bot for ruleset, bot in awaited if ruleset == due.ruleset]
                ready = select_tables(due, np.flatnonzero(~np.isin(due.tables, away).any(axis=1)))
                yield from self._recorder.lineup.tables(self._backlog.hand_out(ready))
                if awaited != state[0]:
                    last_scan = None

    def _awaited(self) -> set[tuple[int, int]]:
        """Return the bots that are away, by ruleset, apart from those that have forfeits there."""
        away = [id for id in self._remote_bots.players if not self._remote_bots.is_connected(id)]
        pairs = set(product(self._recorder.lineup.rulesets, away))
        return pairs - self._recorder.forfeits.by_bot.keys()

    def _record(self, delivery: Delivery) -> Forfeits:
        forfeits = self._recorder.record(delivery)
        self._tell_of_suspensions()
        return forfeits

    def _tell_of_suspensions(self) -> None:
        rulesets = self._recorder.lineup.rulesets
        for each in self._recorder.forfeits.suspensions:
            if each.scope not in self._told and each.bot in self._remote_bots.players:
                self._told.add(each.scope)
                notice = f"In {rulesets[each.ruleset]}, your bot is {each.describe_to_author()}."
                self._remote_bots.players[each.bot].send_notice(notice)

    def _log_absent_bots(self) -> None:
        if time.monotonic() > self._remind_at and (absent := self._remote_bots.absent()):
            get_logger().info("waiting", for_bots=", ".join(absent), tables=self._backlog.owed)
            self._remind_at = time.monotonic() + _REMINDER_SECONDS
