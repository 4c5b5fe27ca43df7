"""Showing how much is done: a progress bar on a terminal, and else periodic log lines."""

import multiprocessing
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from croupier.console.logs import for_machines, get_logger

_LOG_SECONDS = 10.0


@contextmanager
def progress(total: int, unit: str = "matches") -> Iterator[Callable[[int], None]]:
    """Show progress while the body runs. Yield a function to call with the count so far."""
    # A worker process may be ended at any moment, and a bar would then leave the cursor hidden.
    if not total or for_machines() or not sys.stderr.isatty() or multiprocessing.parent_process():
        yield _logged(total, unit)
        return

    from rich import progress as bars
    from rich.console import Console

    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), unit, bars.TimeRemainingColumn())
    with bars.Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as bar:
        task = bar.add_task("", total=total)
        yield lambda played: bar.update(task, completed=played)


def _logged(total: int, unit: str) -> Callable[[int], None]:
    due = time.monotonic() + _LOG_SECONDS

    def update(played: int) -> None:
        nonlocal due
        if time.monotonic() > due:
            get_logger().info("progress", **{unit: played}, of=total)
            due = time.monotonic() + _LOG_SECONDS

    return update
