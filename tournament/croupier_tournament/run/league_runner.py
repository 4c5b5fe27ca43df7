"""Running a league: open it, and then play whatever is missing, here or on workers."""

import asyncio
import math
import time
from itertools import takewhile
from pathlib import Path

from croupier.bots.entrant import Launched, Remote
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.system import usable_cores
from croupier_tournament.league.load import League
from croupier_tournament.run.block_queue import Cutter, longest_block
from croupier_tournament.run.blocks import play_block
from croupier_tournament.run.recorder import Keeper, Work, open_league
from croupier_tournament.run.workers.coordinator import Coordinator, Pace
from croupier_tournament.run.workers.dask import open_cluster
from croupier_tournament.run.workers.payload import Parcel
from croupier_tournament.run.workers.pool import open_pool

# How long a worker's block should take, and how much longer for each bot that it launches.
_BLOCK_SECONDS, _SECONDS_A_LAUNCH = 0.5, 4.0


def run_league(
    league: League,
    host: Host,
    path: Path,
    workers: int | None = 1,
    dask: str | None = None,
    deadline: float = math.inf,
) -> Work:
    """Start a league in the database at `path`, or carry on with it.

    `workers` of None suits the machine. `deadline` is by `time.time`.
    """
    if remote := [bot.name for bot in league.bots if isinstance(bot, Remote)]:
        raise InputError(
            f"{league.path}: bot `{remote[0]}` is remote; use `croupier serve {league.path}`"
        )
    with open_league(league, host, path) as keeper:
        with keeper.playing():
            run = _Run(keeper, host, deadline)
            if dask is not None:
                run.on_a_cluster(dask)
            else:
                run.on_this_machine(workers)
        if unplayed := keeper.total - keeper.played:
            log = get_logger().bind(unplayed=unplayed)
            if run.cutter.is_between_rounds:
                log.info("out of time, with every round whole; run again to carry on")
            else:
                log.warning("out of time in mid-round, so go by the ratings and not the wins")
        return keeper.work()


class _Run:
    def __init__(self, keeper: Keeper, host: Host, deadline: float) -> None:
        launched = [id for id, bot in keeper.lineup.bots.items() if isinstance(bot, Launched)]
        self.cutter = Cutter(keeper.unplayed(), launched, lambda: keeper.played, deadline)
        self._keeper = keeper
        self._host = host
        self._processes = keeper.lineup.terms.processes
        self._launched = min(len(launched), self._processes)
        seconds = _BLOCK_SECONDS + _SECONDS_A_LAUNCH * self._launched
        self._pace = Pace(seconds, size=8 + 32 * self._launched)

    def on_a_cluster(self, address: str) -> None:
        with open_cluster(Parcel.of(self._keeper.lineup, self._host), address) as cluster:
            Coordinator(self._keeper, cluster, 1, self._processes).play(self.cutter, self._pace)

    def on_this_machine(self, asked: int | None) -> None:
        workers = self._workers(asked)
        if workers == 1:
            while self.cutter.has_more():
                self._play_here(longest_block(self._launched))
            return
        if asked is None and not self._launched:
            self._play_here_briefly()
        if self.cutter.has_more():
            with open_pool(Parcel.of(self._keeper.lineup, self._host), workers) as pool:
                each = max(usable_cores() // workers, 1), self._processes // workers
                Coordinator(self._keeper, pool, *each).play(self.cutter, self._pace)

    def _workers(self, asked: int | None) -> int:
        cores = usable_cores()
        if not self._launched:
            return asked or cores
        if asked is None:
            # A worker's bots think on every core that it has, so more workers help only quick bots.
            return max(min(cores // 2, self._processes // self._launched), 1)
        table = max(ruleset.seats for ruleset in self._keeper.lineup.rulesets.values())
        most = max(min(cores, self._processes // table), 1)
        if asked > most:
            get_logger().warning(
                "fewer workers, to keep within the cores and `processes`", workers=most
            )
        return min(asked, most)

    def _play_here_briefly(self) -> None:
        """Finish a small league in less time than a pool takes to start."""
        until = time.perf_counter() + _BLOCK_SECONDS
        while self.cutter.has_more() and (began := time.perf_counter()) < until:
            before = self._keeper.played
            self._play_here(self._pace.size)
            self._pace.note(self._keeper.played - before, time.perf_counter() - began)

    def _play_here(self, size: int) -> None:
        keeper, cutter = self._keeper, self.cutter
        tables = keeper.lineup.tables(cutter.block(size, self._processes))
        if math.isfinite(cutter.deadline):
            tables = takewhile(lambda _: cutter.may_go_on(), tables)
        block = play_block(keeper.lineup, tables, keeper.streaks, keeper.keep, keeper.logs.add)
        keeper.note(asyncio.run(block))
