"""The queue of checks, which worker processes take from the database a team at a time."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from pathlib import Path

from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error
from croupier.system import usable_cores
from croupier_tournament.run.workers.processes import open_processes
from croupier_tournament.season.season import Season
from croupier_tournament.season.verdicts import check_upload, unchecked_rulesets
from croupier_tournament.store.season_rows import Upload
from croupier_tournament.store.season_store import SeasonStore

POLL_SECONDS, RETRY_SECONDS = 0.2, 30

# There are more workers than cores on a small machine, so that two slow bots hold up nobody.
_LEAST_WORKERS, _MOST_WORKERS = 4, 16


class CheckQueue:
    """Checks uploads side by side, by round robin between the teams.

    A team has one check at a time, so its versions are numbered in the order of their arrival. The
    team that was served longest ago goes next, so uploading often delays nobody else.
    """

    def __init__(self, season: Season, database: Path | None = None) -> None:
        """`database` is that of `UploadBuilds`."""
        self._season = season
        self._database = database
        self._workers = min(max(usable_cores(), _LEAST_WORKERS), _MOST_WORKERS)
        self._served_at: dict[int, float] = {}
        self._retry_at: dict[int, float] = {}
        # A worker reads the league file for itself, and may find nothing to do after an edit.
        self._done: set[tuple[object, ...]] = set()

    def drain(self, due: Callable[[SeasonStore], Iterable[Upload]] | None = None) -> None:
        """Make the checks that are due, or those that `due` lists, until none is left."""

        def give_up(upload: Upload, error: BaseException) -> None:
            if isinstance(error, OSError | BrokenExecutor):
                raise InputError(f"a check was cut short: {describe_error(error)}; run this again")
            raise error

        self._run(due or self._due, give_up, is_done=lambda is_idle: is_idle)

    def serve(self, stopping: threading.Event) -> None:
        """Make checks as they fall due until `stopping` is set. One that fails is tried again."""

        def try_later(upload: Upload, error: BaseException) -> None:
            get_logger().error("check put off", upload=upload.id, why=describe_error(error))
            self._retry_at[upload.team] = time.monotonic() + RETRY_SECONDS

        self._run(self._due, try_later, is_done=lambda _: stopping.is_set())

    def _due(self, store: SeasonStore) -> list[Upload]:
        """List the waiting uploads, and then the latest versions that predate some ruleset."""
        latest = store.latest_versions().values()
        predating = [upload for upload in latest if unchecked_rulesets(self._season, upload)]
        return store.waiting_uploads() + predating

    def _run(
        self,
        due: Callable[[SeasonStore], Iterable[Upload]],
        on_failure: Callable[[Upload, BaseException], None],
        is_done: Callable[[bool], bool],
    ) -> None:
        season = self._season
        running: dict[Future[None], Upload] = {}
        with season.writing() as store, open_processes() as processes:
            executor = processes.executor(self._workers)
            while True:
                for upload in self._next(due(store), list(running.values())):
                    job = (season.league.path, season.host, upload.id, self._database)
                    try:
                        running[executor.submit(check_upload, *job)] = upload
                    except BrokenExecutor:  # A worker was killed, as for want of memory.
                        executor = processes.executor(self._workers)
                        running[executor.submit(check_upload, *job)] = upload
                if is_done(not running):
                    return
                if not running:
                    time.sleep(POLL_SECONDS)
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    upload = running.pop(future)
                    self._served_at[upload.team] = time.monotonic()
                    if error := future.exception():
                        on_failure(upload, error)
                    else:
                        self._done.add(self._check_of(upload))

    def _check_of(self, upload: Upload) -> tuple[object, ...]:
        return upload.id, *(each.identity for each in unchecked_rulesets(self._season, upload))

    def _next(self, due: Iterable[Upload], running: list[Upload]) -> list[Upload]:
        """Choose the uploads for the free workers, from the first that is due for each team."""
        busy, now = {upload.team for upload in running}, time.monotonic()
        firsts: dict[int, Upload] = {}
        for upload in due:
            is_free = upload.team not in busy and self._retry_at.get(upload.team, 0) <= now
            if is_free and (upload.is_waiting or self._check_of(upload) not in self._done):
                firsts.setdefault(upload.team, upload)
        in_turn = sorted(firsts.values(), key=lambda upload: self._served_at.get(upload.team, 0))
        return in_turn[: self._workers - len(running)]
