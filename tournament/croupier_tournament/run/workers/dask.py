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
    """Dask itself gives a dead worker's block to another."""

    def __init__(self, client: Any, payload: Payload) -> None:
        self._client = client
        # A task and not scattered data, so that Dask can make it again if its holders die.
        self._payload = client.submit(_same, payload, key=f"parcel-{payload.id}")

    @property
    def size(self) -> int:
        """How many blocks it can play at once just now."""
        return max(sum(self._client.nthreads().values()), 1)

    def submit(self, task: Task) -> Callable[[], TaskResult]:
        """Hand out a block, and return the function that waits for it."""
        # Bound with `partial`, because Dask would look through the block for tasks of its own.
        work = partial(_perform_here, task=task)
        return partial(_result, self._client.submit(work, self._payload, pure=False))


@contextmanager
def open_cluster(payload: Payload, address: str) -> Iterator[Cluster]:
    """Connect to a scheduler, and make sure that its workers would play by our rules."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise InputError(
            "--dask needs the extra: `pip install '.[dask]'` in Croupier's folder"
        ) from None

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        get_address_host_port(address)  # A client that is given a malformed one hangs at exit.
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
        # Defined here so that it is sent whole, and runs even where Croupier is missing.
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
        with errors_at(_called(workers.get(address, {}).get("name", address), address)):
            check_versions(payload.installed, theirs)


def _called(name: object, address: str) -> str:
    return f"Dask worker {address}" if name == address else f"Dask worker `{name}` ({address})"


def _same(payload: Payload) -> Payload:
    return payload


def _perform_here(payload: Payload, task: Task) -> TaskResult:
    from distributed import get_worker

    worker = get_worker()
    with errors_at(_called(worker.name, worker.address)):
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
