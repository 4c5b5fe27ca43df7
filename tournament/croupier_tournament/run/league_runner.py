"""Running a league: opening it, and playing its unplayed matches in this process or on workers."""

import math
import time
from pathlib import Path

from croupier.bots.entrant import RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier_tournament.league.load import League
from croupier_tournament.run.block_queue import BlockQueue, longest_block
from croupier_tournament.run.blocks import BlockPlayer
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.kept_bots import KeptBots
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.recorder import Recorder, RunSummary, open_league
from croupier_tournament.run.workers.coordinator import BlockSizer, Coordinator
from croupier_tournament.run.workers.dask import open_cluster
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.pool import open_pool
from croupier_tournament.run.workers.share import Share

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
        lineup = recorder.lineup
        if lineup.unforgetting:
            _warn_of_one_process(lineup, workers, dask)
            workers, dask = 1, None
        share = Share.of_a_cluster(lineup) if dask else Share.of_this_machine(lineup, workers)
        run = _Run(recorder, host, deadline, share)
        if dask is not None:
            run.on_a_cluster(dask)
        else:
            run.on_this_machine(may_do_without_workers=workers is None)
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


def _warn_of_one_process(lineup: Lineup, workers: int | None, dask: str | None) -> None:
    if dask or (workers or 1) > 1:
        get_logger().warning(
            "playing without workers, as each step is stored before a bot with the network sees it",
            bot=lineup.bots[lineup.unforgetting[0]].name,
        )


class _Run:
    """One run of a league's unplayed tables, on this machine or on a cluster."""

    def __init__(self, recorder: Recorder, host: Host, deadline: Deadline, share: Share) -> None:
        launched = recorder.lineup.launched
        self.queue = BlockQueue(recorder.backlog, launched, share.processes, deadline)
        self._recorder = recorder
        self._host = host
        self._share = share
        self._launched = min(len(launched), share.processes)
        seconds = _BLOCK_SECONDS + _SECONDS_PER_LAUNCH * self._launched
        self._sizer = BlockSizer(seconds, size=8 + 32 * self._launched)

    def on_a_cluster(self, address: str) -> None:
        with open_cluster(Payload.of(self._recorder.lineup, self._host), address) as cluster:
            Coordinator(self._recorder, cluster, self._share).play(self.queue, self._sizer)

    def on_this_machine(self, *, may_do_without_workers: bool) -> None:
        recorder, workers = self._recorder, self._share.workers
        with KeptBots(recorder.lineup, recorder.logs.add, self._share.processes) as bots:
            while workers == 1 and self.queue.has_more():
                self._play_in_process(bots, longest_block(self._launched))
            if may_do_without_workers and not self._launched:
                self._play_briefly_in_process(bots)
        if workers > 1 and self.queue.has_more():
            with open_pool(Payload.of(recorder.lineup, self._host), workers) as pool:
                Coordinator(recorder, pool, self._share).play(self.queue, self._sizer)
                pool.stop_bots(recorder.logs.add)

    def _play_briefly_in_process(self, bots: KeptBots) -> None:
        """Play without workers for a moment, as a small league ends before a pool could start."""
        until = time.perf_counter() + _BLOCK_SECONDS
        while self.queue.has_more() and (began := time.perf_counter()) < until:
            before = self._recorder.played
            self._play_in_process(bots, self._sizer.size)
            self._sizer.note(self._recorder.played - before, time.perf_counter() - began)

    def _play_in_process(self, bots: KeptBots, size: int) -> None:
        recorder, queue = self._recorder, self.queue
        block = queue.block(size)
        player = BlockPlayer(
            recorder.lineup,
            recorder.forfeits,
            recorder.record,
            bots,
            queue.generation,
            saved_steps=recorder.store.progress if recorder.lineup.unforgetting else None,
        )
        try:
            player.play(
                block,
                is_over=lambda: queue.deadline.is_over,
                has_others_waiting=lambda: queue.has_later_tables,
            )
        finally:
            recorder.record(player.last_delivery())
        queue.end_block(player.parts, player.held_up_by)
