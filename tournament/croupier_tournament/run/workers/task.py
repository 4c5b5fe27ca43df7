"""What a worker does with a block."""

import asyncio
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from croupier.runner.bot_output import Tails
from croupier_tournament.run.blocks import Conduct, Lineup, play_block
from croupier_tournament.run.suspension import Streaks
from croupier_tournament.run.workers.payload import Parcel
from croupier_tournament.store.rows import Row
from croupier_tournament.store.unplayed import Fixtures

_opened: dict[str, tuple[Lineup, tempfile.TemporaryDirectory[str]]] = {}
_opening = threading.Lock()  # A Dask worker may have several threads.


class Task(NamedTuple):
    """A block, and what the coordinator knew when it handed it out."""

    block: list[Fixtures]
    suspended: frozenset[tuple[int, int]]
    cores: int


class Done(NamedTuple):
    """A block that has been played."""

    rows: list[tuple[Any, ...]]
    """Plain tuples, which travel several times faster than Rows."""
    conduct: Conduct
    output: dict[str, bytes]
    seconds: float


def perform(parcel: Parcel, task: Task) -> Done:
    """Play a block. A parcel is opened only once in each process."""
    with _opening:
        if parcel.id not in _opened:
            folder = tempfile.TemporaryDirectory(prefix="croupier-")
            _opened[parcel.id] = parcel.open(Path(folder.name)), folder
        lineup, _ = _opened[parcel.id]
    rows: list[Row] = []
    tails, streaks, began = Tails(), Streaks(()), time.perf_counter()
    streaks.suspended.update(task.suspended)
    tables = lineup.tables(task.block)
    conduct = asyncio.run(play_block(lineup, tables, streaks, rows.extend, tails.add, task.cores))
    return Done(list(map(tuple, rows)), conduct, tails.take(), time.perf_counter() - began)


def forget(parcel_id: str) -> None:
    """Remove a league's secret and files from a worker that outlives it."""
    with _opening:
        if opened := _opened.pop(parcel_id, None):
            opened[1].cleanup()
