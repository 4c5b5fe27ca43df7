"""Running a league: opening it, and playing its unplayed matches in this process or on workers."""

import math
import time
from pathlib import Path

from croupier.bots.entrant import LaunchedBot, RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.system import usable_cores
from croupier_tournament.league.load import League
from croupier_tournament.run.block_queue import BlockQueue, longest_block
from croupier_tournament.run.blocks import BlockPlayer
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.lineup import processes_a_bot
from croupier_tournament.run.recorder import Recorder, RunSummary, open_league
from croupier_tournament.run.workers.coordinator import BlockSizer, Coordinator
from croupier_tournament.run.workers.dask import open_cluster
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.pool import open_pool

# How long a worker's block should take, and how much longer for each bot that it launches.
_BLOCK_SECONDS, _SECONDS_PER_LAUNCH = 0.5, 4.0


def run_league(
    league: League,
    host: Host,
    path: Path,
    workers: int | None = 1,
    dask: str | None = None,
    deadline: float = math.inf,
) -> RunSummary:
    """Start a league in the database at `path`, or resume it.

    If `workers` is None, their number is chosen to suit the machine. `dask` is the address of a
    Dask scheduler to use instead. `deadline` is a `time.time()` value.
    """
    if remote := [bot.name for bot in league.bots if isinstance(bot, RemoteBot)]:
        raise InputError(
            f"{league.path}: bot `{remote[0]}` is remote; use `croupier serve {league.path}`"
        )
    with open_league(league, host, path) as recorder:
        return play_backlog(recorder, host, workers, dask, Deadline(deadline))


def play_backlog(
    recorder: Recorder, host: Host, workers: int | None, dask: str | None, deadline: Deadline
) -> RunSummary:
    """Play an open league's unplayed matches, until the deadline."""
    with recorder.playing():
        run = _Run(recorder, host, deadline)
        if dask is not None:
            run.on_a_cluster(dask)
        else:
            run.on_this_machine(workers)
    if deadline.is_set and (unplayed := recorder.backlog.owed):
        log = get_logger().bind(unplayed=unplayed)
        if run.queue.is_between_rounds:
            log.info("stopped between rounds to meet the deadline; run again to carry on")
        else:
            log.warning(
                "stopped at the deadline with a round unfinished, so compare bots by rating"
                " and not by win share; run again to carry on"
            )
    return recorder.summary()


class _Run:
    """One run of a league's unplayed tables, on this machine or on a cluster."""

    def __init__(self, recorder: Recorder, host: Host, deadline: Deadline) -> None:
        launched = [id for id, bot in recorder.lineup.bots.items() if isinstance(bot, LaunchedBot)]
        self.queue = BlockQueue(recorder.backlog, launched, deadline)
        self._recorder = recorder
        self._host = host
        each = processes_a_bot(recorder.lineup.rulesets.values())
        self._processes = max(recorder.lineup.settings.processes // each, 1)
        self._launched = min(len(launched), self._processes)
        seconds = _BLOCK_SECONDS + _SECONDS_PER_LAUNCH * self._launched
        self._sizer = BlockSizer(seconds, size=8 + 32 * self._launched)

    def on_a_cluster(self, address: str) -> None:
        with open_cluster(Payload.of(self._recorder.lineup, self._host), address) as cluster:
            Coordinator(self._recorder, cluster, 1, self._processes).play(self.queue, self._sizer)

    def on_this_machine(self, requested: int | None) -> None:
        workers = self._worker_count(requested)
        if workers == 1:
            while self.queue.has_more():
                self._play_in_process(longest_block(self._launched))
            return
        if requested is None and not self._launched:
            self._play_briefly_in_process()
        if self.queue.has_more():
            with open_pool(Payload.of(self._recorder.lineup, self._host), workers) as pool:
                per_worker = max(usable_cores() // workers, 1), self._processes // workers
                Coordinator(self._recorder, pool, *per_worker).play(self.queue, self._sizer)

    def _worker_count(self, requested: int | None) -> int:
        cores = usable_cores()
        if not self._launched:
            return requested or cores
        if requested is None:
            # One worker's launched bots already think in parallel on all of its cores, so more
            # workers help only when the bots are fast.
            return max(min(cores // 2, self._processes // self._launched), 1)
        max_seats = max(len(ruleset.sides) for ruleset in self._recorder.lineup.rulesets.values())
        limit = max(min(cores, self._processes // max_seats), 1)
        if requested > limit:
            get_logger().warning(
                "using fewer workers than asked for, to fit the cores and the league's `processes`",
                workers=limit,
            )
        return min(requested, limit)

    def _play_briefly_in_process(self) -> None:
        """Play without workers for a moment, as a small league ends before a pool could start."""
        until = time.perf_counter() + _BLOCK_SECONDS
        while self.queue.has_more() and (began := time.perf_counter()) < until:
            before = self._recorder.played
            self._play_in_process(self._sizer.size)
            self._sizer.note(self._recorder.played - before, time.perf_counter() - began)

    def _play_in_process(self, size: int) -> None:
        recorder, queue = self._recorder, self.queue
        player = BlockPlayer(recorder.lineup, recorder.forfeits, recorder.record, recorder.logs.add)
        try:
            player.play(
                queue.block(size, self._processes),
                is_over=lambda: queue.deadline.is_over,
                has_others_waiting=lambda: queue.has_later_tables,
            )
        finally:
            recorder.record(player.last_delivery())
        queue.end_block(player.parts, player.held_up_by)
