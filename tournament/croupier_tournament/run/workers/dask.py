"""Workers on a Dask cluster."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error, errors_at
from croupier_tournament.run.workers.payload import Payload, check_versions
from croupier_tournament.run.workers.task import Task, TaskResult, forget_payload, run_task

_CONNECT_SECONDS = 10


class Cluster:
    """Submits blocks to a Dask cluster. If a worker dies, Dask gives its block to another."""

    def __init__(self, client: Any, payload: Payload) -> None:
        self._client = client
        # The payload is submitted as a task, and not scattered as data, so that Dask can recompute
        # it if the workers that hold it die.
        self._payload = client.submit(_identity, payload, key=f"payload-{payload.id}")

    @property
    def size(self) -> int:
        """How many blocks the cluster can play at once, which changes as workers come and go."""
        return max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: Task) -> Callable[[], TaskResult]:
        """Hand out a block, and return the function that waits for it."""
        # The task is bound with `partial`, because Dask searches plain arguments for its own tasks.
        work = partial(_run_on_worker, task=task)
        return partial(_result, self._client.submit(work, self._payload, pure=False))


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

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        # The address is parsed first, because a Client with a malformed one hangs at exit.
        get_address_host_port(address)
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--dask {address}: {error}; check the scheduler's address") from None
    with client:
        _check_workers(client, payload)
        try:
            yield Cluster(client, payload.with_files())
        finally:
            with suppress(Exception):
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


def _identity(payload: Payload) -> Payload:
    return payload


def _run_on_worker(payload: Payload, task: Task) -> TaskResult:
    from distributed import get_worker

    worker = get_worker()
    with errors_at(_describe_worker(worker.name, worker.address)):
        return run_task(payload, task)


def _result(future: Any) -> TaskResult:
    from distributed import KilledWorker

    try:
        done: TaskResult = future.result()
    except (KilledWorker, CancelledError, OSError, ImportError) as error:
        raise InputError(
            f"the cluster failed: {describe_error(error)}; run again to carry on"
        ) from None
    return done
