"""Sharing batches of work, such as matches to verify, among worker processes."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TypeVar

from croupier.errors import InputError, describe_error
from croupier.plugins.host import Host
from croupier.system import usable_cores
from croupier_tournament.run.workers.processes import ExecutorFactory, open_processes

_Batch = TypeVar("_Batch")
_Result = TypeVar("_Result")

_cached_host = cache(Host)


def count_workers(asked: int | None, batches: int, min_batches: int) -> int:
    """Choose how many workers to use. By default, `min_batches` or more get one for each core."""
    return min(asked or (usable_cores() if batches >= min_batches else 1), batches)


class BatchWorkers:
    """Worker processes that each have a Host with the same plugins as this process."""

    def __init__(self, processes: ExecutorFactory, host: Host, workers: int) -> None:
        self._executor = processes.executor(workers)
        self._scratch = processes.scratch
        self._plugins = tuple(plugin.origin for plugin in host.files)
        self._workers = workers

    def map(
        self, work: Callable[[Host, _Batch], _Result], batches: Iterable[_Batch]
    ) -> Iterator[tuple[_Batch, _Result]]:
        """Have the workers call `work` on each batch, and yield each with its result, in order.

        Only two batches for each worker are read ahead. They and their results travel in files, as
        an executor hangs if a worker exits part of the way through a message too large for a pipe.
        """
        pending: deque[tuple[_Batch, Path, Future[None]]] = deque()

        def oldest() -> tuple[_Batch, _Result]:
            batch, file, future = pending.popleft()
            future.result()
            result = pickle.loads(file.read_bytes())
            file.unlink()
            return batch, result

        for number, batch in enumerate(batches):
            file = Path(self._scratch, f"batch-{number}")
            file.write_bytes(pickle.dumps((work, batch)))
            pending.append((batch, file, self._executor.submit(_work_on, file, self._plugins)))
            if len(pending) == 2 * self._workers:
                yield oldest()
        while pending:
            yield oldest()


@contextmanager
def open_workers(host: Host, workers: int) -> Iterator[BatchWorkers]:
    """Start workers for as long as the body runs. Raise InputError if they fail."""
    try:
        with open_processes() as processes:
            yield BatchWorkers(processes, host, workers)
    except BrokenProcessPool:
        raise InputError("a worker died; try again with --workers 1") from None
    except OSError as error:
        why = error.strerror or describe_error(error)
        raise InputError(f"the workers failed: {why}; try again with --workers 1") from None


def _work_on(file: Path, plugins: tuple[str, ...]) -> None:
    work, batch = pickle.loads(file.read_bytes())
    file.write_bytes(pickle.dumps(work(_cached_host(plugins), batch)))
