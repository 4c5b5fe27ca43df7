"""The background work of `season serve`: following edits, checking uploads and playing matches."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from functools import partial

import filelock

from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error
from croupier_tournament.run.workers.processes import open_processes
from croupier_tournament.season.bot_port import BotPort
from croupier_tournament.season.check_queue import POLL_SECONDS, RETRY_SECONDS, CheckQueue
from croupier_tournament.season.ladder import field_state, play_stint
from croupier_tournament.season.season import Season
from croupier_tournament.store.paths import side_file


@contextmanager
def sole_server(season: Season) -> Iterator[None]:
    """Hold the lock that keeps a second server, or a restore, away from a season."""
    lock = filelock.FileLock(side_file(season.db, ".serve.lock"))
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{season.db} is being served already; stop that server first") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def in_service(season: Season, workers: int | None, bot_port: BotPort) -> Iterator[None]:
    """Keep a season going in the background while the body serves its pages.

    All of the state is in the database, so the work may be cut off at any moment. Checks and
    matches run in other processes, so that they never hold up a page.
    """
    stopping = threading.Event()
    jobs = [
        partial(_follow_edits, season, stopping),
        partial(CheckQueue(season).serve, stopping),
        partial(_play, season, workers, bot_port, stopping),
    ]
    threads = [threading.Thread(target=_keep_up, args=(job, stopping), daemon=True) for job in jobs]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stopping.set()
        for thread in threads:
            thread.join()


def _keep_up(job: Callable[[], None], stopping: threading.Event) -> None:
    """Start a job again whenever it fails, as it does while the disk is full."""
    while not stopping.is_set():
        try:
            job()
        except Exception as error:
            get_logger().error("trying again soon", why=describe_error(error))
            stopping.wait(RETRY_SECONDS)


def _follow_edits(season: Season, stopping: threading.Event) -> None:
    while not stopping.wait(POLL_SECONDS):
        season.refresh()


def _play(season: Season, workers: int | None, port: BotPort, stopping: threading.Event) -> None:
    """Play a stint whenever the field has changed, or the last one failed some time ago.

    Each has a new process, which reads the league file and its plugins afresh.
    """
    file, played, retry_at = season.league.path, None, None
    with season.writing() as store:
        while not stopping.wait(POLL_SECONDS):
            state = field_state(file, store)
            if state == played and (retry_at is None or time.monotonic() < retry_at):
                continue
            with open_processes() as processes:
                job = (file, season.host, state, workers, port)
                stint = processes.executor(1).submit(play_stint, *job)
                while not wait([stint], POLL_SECONDS).done:
                    if stopping.is_set():
                        return
            played, retry_at = state, None
            if error := stint.exception():
                get_logger().error("play is paused", why=describe_error(error))
                retry_at = time.monotonic() + RETRY_SECONDS
