"""Playing one block in a worker process."""

import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from croupier.runner.bot_output import OutputTails
from croupier_tournament.run.blocks import BotActivity, Lineup, play_block
from croupier_tournament.run.suspension import Suspensions
from croupier_tournament.run.workers.payload import Payload
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.unplayed import UnplayedTables

_opened: dict[str, tuple[Lineup, tempfile.TemporaryDirectory[str]]] = {}
_opening = threading.Lock()  # A Dask worker may have several threads.


class Task(NamedTuple):
    """A block to play, the suspensions known when it was submitted, and the cores it may use."""

    block: list[UnplayedTables]
    suspended: frozenset[tuple[int, int]]
    cores: int


class TaskResult(NamedTuple):
    """The results of a block, with the bots' output and the time that it took."""

    rows: list[tuple[Any, ...]]
    """Plain tuples, which are several times faster to send between processes than MatchRows."""
    activity: BotActivity
    output: dict[str, bytes]
    seconds: float


def run_task(payload: Payload, task: Task) -> TaskResult:
    """Play a block. Each process opens a payload only once, and caches its lineup."""
    with _opening:
        if payload.id not in _opened:
            folder = tempfile.TemporaryDirectory(prefix="croupier-")
            _opened[payload.id] = payload.open(Path(folder.name)), folder
        lineup, _ = _opened[payload.id]
    rows: list[MatchRow] = []
    tails, suspensions, began = OutputTails(), Suspensions(()), time.perf_counter()
    suspensions.suspended.update(task.suspended)
    tables = lineup.tables(task.block)
    activity = play_block(lineup, tables, suspensions, rows.extend, tails.add, task.cores)
    return TaskResult(list(map(tuple, rows)), activity, tails.take(), time.perf_counter() - began)


def forget_payload(payload_id: str) -> None:
    """Remove a league's secret and files from a worker that outlives it."""
    with _opening:
        if opened := _opened.pop(payload_id, None):
            opened[1].cleanup()
