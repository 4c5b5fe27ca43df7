"""Sharing the batches of a verification among worker processes."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import TypeVar

from croupier.errors import InputError, describe_error
from croupier.plugins.host import Host
from croupier.system import usable_cores
from croupier_tournament.run.workers.processes import open_processes

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_cached_host = cache(Host)


def count_workers(asked: int | None, batches: int, min_batches: int) -> int:
    """Choose how many workers to use. By default, `min_batches` or more get one for each core."""
    return min(asked or (usable_cores() if batches >= min_batches else 1), batches)


def on_workers(
    work: Callable[[Host, _Batch], _Result],
    batches: Iterable[_Batch],
    record: Callable[[_Batch, _Result], None],
    host: Host,
    workers: int,
) -> None:
    """Have workers call `work` on each batch, and call `record` here with each result, in order.

    Only two batches for each worker are read ahead. They and their results travel in files, because
    an executor hangs if a worker exits part of the way through a message too large for its pipe.
    """
    plugins = tuple(plugin.origin for plugin in host.files)
    pending: deque[tuple[_Batch, Path, Future[None]]] = deque()

    def record_oldest() -> None:
        batch, file, future = pending.popleft()
        future.result()
        record(batch, pickle.loads(file.read_bytes()))
        file.unlink()

    try:
        with open_processes() as processes:
            executor = processes.executor(workers)
            for number, batch in enumerate(batches):
                file = Path(processes.scratch, f"batch-{number}")
                file.write_bytes(pickle.dumps((work, batch)))
                pending.append((batch, file, executor.submit(_work_on, file, plugins)))
                if len(pending) == 2 * workers:
                    record_oldest()
            while pending:
                record_oldest()
    except BrokenProcessPool:
        raise InputError("a worker died; try again with --workers 1") from None
    except OSError as error:
        why = error.strerror or describe_error(error)
        raise InputError(f"the workers failed: {why}; try again with --workers 1") from None


def _work_on(file: Path, plugins: tuple[str, ...]) -> None:
    work, batch = pickle.loads(file.read_bytes())
    file.write_bytes(pickle.dumps(work(_cached_host(plugins), batch)))
