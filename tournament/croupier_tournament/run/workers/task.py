"""Playing one block in a worker process."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from croupier.launch.load import on_heavy_load
from croupier.runner.bot_output import OutputTails
from croupier_tournament.run.blocks import BlockPlayer
from croupier_tournament.run.collector import Delivery
from croupier_tournament.run.kept_bots import KeptBots
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.run.workers.share import Share
from croupier_tournament.store.backlog import UnplayedTables
from croupier_tournament.store.rows import MatchRow

_REPORT_SECONDS = 1.0

_opened: dict[str, tuple[Lineup, tempfile.TemporaryDirectory[str]]] = {}
_opening = threading.Lock()  # A Dask worker may have several threads.
_kept: list[tuple[KeptBots, OutputTails]] = []  # In a pool's worker, the bots that it keeps.


class Task(NamedTuple):
    """A block to play, the forfeits known when it was submitted, and what it may use."""

    block: list[UnplayedTables]
    generation: int
    forfeits: Forfeits
    share: Share
    seconds: float
    """No table begins after this long, in case the block is far too large."""


class Report(NamedTuple):
    """A delivery from a worker, with what its bots have printed."""

    rows: list[tuple[Any, ...]]
    """Plain tuples, which are several times faster to send between processes than MatchRows."""
    rest: Delivery
    output: dict[str, bytes]
    is_under_load: bool

    @property
    def delivery(self) -> Delivery:
        """The delivery, with its rows put back."""
        return self.rest._replace(rows=list(map(MatchRow._make, self.rows)))


SendReport: TypeAlias = Callable[[Report], Forfeits]
"""Passes a report to the coordinator, and returns the latest forfeits."""


class TaskResult(NamedTuple):
    """The last report of a block, and how many tables it got through in how many seconds."""

    report: Report
    tables: int
    seconds: float
    held_up_by: set[int]


def run_task(payload: Payload, task: Task, send: SendReport) -> TaskResult:
    """Play a block, and `send` its results every second or so. The last of them are returned.

    Each process opens a payload only once, and caches its lineup.
    """
    with _opening:
        if payload.id not in _opened:
            folder = tempfile.TemporaryDirectory(prefix="croupier-")
            _opened[payload.id] = payload.open(Path(folder.name)), folder
        lineup, _ = _opened[payload.id]
    under_load, began, matches = threading.Event(), time.perf_counter(), 0
    on_heavy_load.set(under_load.set)

    def report(delivery: Delivery) -> Report:
        nonlocal matches
        matches += len(delivery.rows)
        rows = list(map(tuple, delivery.rows))
        return Report(rows, delivery._replace(rows=[]), output.take(), under_load.is_set())

    def deliver(delivery: Delivery) -> Forfeits:
        return send(report(delivery))

    with _bots_for(lineup, task.share) as (bots, output):
        player = BlockPlayer(
            lineup, task.forfeits, deliver, bots, task.generation, task.share.cores, _REPORT_SECONDS
        )
        player.play(task.block, seconds=task.seconds)
    last = report(player.last_delivery())
    tables = sum(len(part.numbers) for part in task.block) if player.held_up_by else matches
    return TaskResult(last, tables, time.perf_counter() - began, player.held_up_by)


def stop_kept_bots() -> dict[str, bytes]:
    """Let this worker's bots exit, and return what they have printed since its last report."""
    if not _kept:
        return {}
    bots, output = _kept.pop()
    bots.close()
    return output.take()


@contextmanager
def _bots_for(lineup: Lineup, share: Share) -> Iterator[tuple[KeptBots, OutputTails]]:
    """Yield the bots for a block and their output, from this worker's last block if it may."""
    if not share.keeps_bots:
        with KeptBots(lineup, (output := OutputTails()).add, share.processes) as bots:
            yield bots, output
        return
    if not _kept:
        _kept.append((KeptBots(lineup, (output := OutputTails()).add, share.processes), output))
    yield _kept[0]


def forget_payload(payload_id: str) -> None:
    """Remove a league's secret and files from a worker that outlives it."""
    with _opening:
        if opened := _opened.pop(payload_id, None):
            opened[1].cleanup()
