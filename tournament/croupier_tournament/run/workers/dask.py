"""Workers on a Dask cluster."""

import logging
import pickle
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error, errors_at
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.workers.payload import Payload, check_versions
from croupier_tournament.run.workers.task import (
    Report,
    SendReport,
    Task,
    TaskResult,
    forget_payload,
    run_task,
)

_CONNECT_SECONDS = 10
_POLL_SECONDS = 0.2


class Cluster:
    """Submits blocks to a Dask cluster. If a worker dies, Dask gives its block to another.

    Workers put their reports in a Dask queue, and read the forfeits from a Dask variable. All that
    passes through the scheduler is pickled first, so that the scheduler does not need Croupier.
    """

    def __init__(self, client: Any, payload: Payload) -> None:
        from distributed import Queue, Variable

        self._client = client
        # The payload is submitted as a task, and not scattered as data, so that Dask can recompute
        # it if the workers that hold it die.
        self._payload = client.submit(
            pickle.loads, pickle.dumps(payload), key=f"payload-{payload.id}"
        )
        self._reports, self._forfeits = Queue(payload.id, client), Variable(payload.id, client)
        self._published: Forfeits | None = None
        self._tasks: dict[Any, Task] = {}
        self._has_finished_task = threading.Event()

    @property
    def size(self) -> int:
        """How many blocks the cluster can play at once, which changes as workers come and go."""
        with _reporting_failures():
            return max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: Task) -> None:
        pickled = pickle.dumps(partial(_run_on_worker, task=task))

        def work(payload: Any) -> Any:
            # A nested function is pickled by value, with its annotations.
            return pickle.loads(pickled)(payload)

        with _reporting_failures():
            self._publish(task.forfeits)
            future = self._client.submit(work, self._payload, pure=False)
        future.add_done_callback(lambda _: self._has_finished_task.set())
        self._tasks[future] = task

    def wait(self, record: SendReport) -> Iterator[tuple[Task, TaskResult]]:
        self._has_finished_task.wait(_POLL_SECONDS)
        self._has_finished_task.clear()
        with _reporting_failures():
            # These are listed first, so that all of their earlier reports are in the queue.
            finished = [future for future in self._tasks if future.done()]
            for report in self._reports.get(batch=True):
                self._publish(record(pickle.loads(report)))
            for future in finished:
                yield self._tasks.pop(future), future.result()

    def close(self) -> None:
        """Remove the queue and the variable from the scheduler."""
        self._reports.close()
        if self._published is not None:
            self._forfeits.delete()

    def _publish(self, forfeits: Forfeits) -> None:
        if forfeits != self._published:
            self._forfeits.set(pickle.dumps(forfeits))
            self._published = forfeits


@contextmanager
def open_cluster(payload: Payload, address: str) -> Iterator[Cluster]:
    """Connect to a Dask scheduler, and check that its workers have our versions of the plugins."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError(
            "--dask needs Dask; run `pip install '.[dask]'` in Croupier's folder"
        ) from None

    for name in ("distributed", "distributed.client"):  # Dask gives each a level of its own.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        # The address is parsed first, because a Client with a malformed one hangs at exit.
        get_address_host_port(address)
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--dask {address}: {error}; check the scheduler's address") from None
    with client:
        _check_workers(client, payload)
        cluster = Cluster(client, payload.with_files())
        try:
            yield cluster
        finally:
            with suppress(Exception):
                cluster.close()
                client.run(
                    forget_payload, payload.id, on_error="ignore", callback_timeout=_CONNECT_SECONDS
                )


def _check_workers(client: Any, payload: Payload) -> None:
    def versions() -> dict[str, str]:
        # A nested function is pickled by value, so it runs even on a worker that lacks Croupier.
        try:
            from croupier_tournament.run.workers.payload import installed_versions
        except ImportError:
            return {}
        return installed_versions()

    found = client.run(versions, on_error="ignore")
    if not found:
        get_logger().warning("the cluster has no workers yet; waiting for some")
    workers = client.scheduler_info(n_workers=-1)["workers"]
    for address, theirs in sorted(found.items()):
        with errors_at(_describe_worker(workers.get(address, {}).get("name", address), address)):
            check_versions(payload.installed, theirs)


def _describe_worker(name: object, address: str) -> str:
    return f"Dask worker {address}" if name == address else f"Dask worker `{name}` ({address})"


def _run_on_worker(payload: Payload, task: Task) -> TaskResult:
    from distributed import get_worker

    worker = get_worker()
    with errors_at(_describe_worker(worker.name, worker.address)):
        return run_task(payload, task, partial(_send, payload.id))


def _send(name: str, report: Report) -> Forfeits:
    from distributed import Queue, Variable

    reports = Queue(name)
    try:
        reports.put(pickle.dumps(report))
    finally:
        reports.close()
    # This times out, and so ends the block, if the coordinator has gone.
    forfeits: Forfeits = pickle.loads(Variable(name).get(timeout=_CONNECT_SECONDS))
    return forfeits


@contextmanager
def _reporting_failures() -> Iterator[None]:
    from distributed import KilledWorker

    try:
        yield
    except (KilledWorker, CancelledError, OSError, ImportError) as error:
        raise InputError(
            f"the cluster failed: {describe_error(error)}; run again to carry on"
        ) from None
