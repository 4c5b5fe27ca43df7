"""Running a league: open it, and then play whatever is missing, here or on workers."""

import math
import time
from itertools import takewhile
from pathlib import Path

from croupier.bots.entrant import LaunchedBot, RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.system import usable_cores
from croupier_tournament.league.load import League
from croupier_tournament.run.block_queue import BlockQueue, longest_block
from croupier_tournament.run.blocks import play_block
from croupier_tournament.run.recorder import Recorder, RunSummary, open_league
from croupier_tournament.run.workers.coordinator import BlockSizer, Coordinator
from croupier_tournament.run.workers.dask import open_cluster
from croupier_tournament.run.workers.payload import Payload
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
) -> RunSummary:
    """Start a league in the database at `path`, or carry on with it.

    `workers` of None suits the machine. `deadline` is by `time.time`.
    """
    if remote := [bot.name for bot in league.bots if isinstance(bot, RemoteBot)]:
        raise InputError(
            f"{league.path}: bot `{remote[0]}` is remote; use `croupier serve {league.path}`"
        )
    with open_league(league, host, path) as recorder:
        with recorder.playing():
            run = _Run(recorder, host, deadline)
            if dask is not None:
                run.on_a_cluster(dask)
            else:
                run.on_this_machine(workers)
        if unplayed := recorder.total - recorder.played:
            log = get_logger().bind(unplayed=unplayed)
            if run.queue.is_between_rounds:
                log.info("out of time, with every round whole; run again to carry on")
            else:
                log.warning("out of time in mid-round, so go by the ratings and not the wins")
        return recorder.summary()


class _Run:
    def __init__(self, recorder: Recorder, host: Host, deadline: float) -> None:
        launched = [id for id, bot in recorder.lineup.bots.items() if isinstance(bot, LaunchedBot)]
        self.queue = BlockQueue(recorder.unplayed(), launched, lambda: recorder.played, deadline)
        self._recorder = recorder
        self._host = host
        self._processes = recorder.lineup.settings.processes
        self._launched = min(len(launched), self._processes)
        seconds = _BLOCK_SECONDS + _SECONDS_A_LAUNCH * self._launched
        self._sizer = BlockSizer(seconds, size=8 + 32 * self._launched)

    def on_a_cluster(self, address: str) -> None:
        with open_cluster(Payload.of(self._recorder.lineup, self._host), address) as cluster:
            Coordinator(self._recorder, cluster, 1, self._processes).play(self.queue, self._sizer)

    def on_this_machine(self, asked: int | None) -> None:
        workers = self._workers(asked)
        if workers == 1:
            while self.queue.has_more():
                self._play_here(longest_block(self._launched))
            return
        if asked is None and not self._launched:
            self._play_here_briefly()
        if self.queue.has_more():
            with open_pool(Payload.of(self._recorder.lineup, self._host), workers) as pool:
                each = max(usable_cores() // workers, 1), self._processes // workers
                Coordinator(self._recorder, pool, *each).play(self.queue, self._sizer)

    def _workers(self, asked: int | None) -> int:
        cores = usable_cores()
        if not self._launched:
            return asked or cores
        if asked is None:
            # A worker's bots think on every core that it has, so more workers help only quick bots.
            return max(min(cores // 2, self._processes // self._launched), 1)
        table = max(ruleset.seats for ruleset in self._recorder.lineup.rulesets.values())
        most = max(min(cores, self._processes // table), 1)
        if asked > most:
            get_logger().warning(
                "fewer workers, to keep within the cores and `processes`", workers=most
            )
        return min(asked, most)

    def _play_here_briefly(self) -> None:
        """Finish a small league in less time than a pool takes to start."""
        until = time.perf_counter() + _BLOCK_SECONDS
        while self.queue.has_more() and (began := time.perf_counter()) < until:
            before = self._recorder.played
            self._play_here(self._sizer.size)
            self._sizer.note(self._recorder.played - before, time.perf_counter() - began)

    def _play_here(self, size: int) -> None:
        recorder, queue = self._recorder, self.queue
        tables = recorder.lineup.tables(queue.block(size, self._processes))
        if math.isfinite(queue.deadline):
            tables = takewhile(lambda _: queue.may_go_on(), tables)
        activity = play_block(
            recorder.lineup, tables, recorder.suspensions, recorder.record, recorder.logs.add
        )
        recorder.record_activity(activity)
