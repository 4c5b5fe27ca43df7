"""Running a league: enrol it, and then play and store whatever is missing."""

import asyncio
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from structlog.contextvars import bound_contextvars

from croupier.errors import InputError
from croupier.host import Host
from croupier.logs import get_logger
from croupier.verify import UNREPEATABLE, verify
from croupier_tournament import database
from croupier_tournament.archive import Archive
from croupier_tournament.attendance import take_attendance
from croupier_tournament.block import Block, first_block, play_block
from croupier_tournament.bot_logs import BotLogs
from croupier_tournament.enrolment import Enrolled, enrol
from croupier_tournament.fixtures import count_unplayed, unplayed
from croupier_tournament.league import League
from croupier_tournament.progress import progress
from croupier_tournament.rows import Row
from croupier_tournament.store import Store
from croupier_tournament.suspension import Streaks

_SPOT_CHECKS = 5


class Work(NamedTuple):
    """What one run did."""

    played: int
    seconds: float


def run_league(league: League, host: Host, path: Path) -> Work:
    """Start a league in the database at `path`, or carry on with it."""
    logs = BotLogs(path)
    # What an in-process bot or a plugin prints must not end up among the results.
    with bound_contextvars(league=league.name), redirect_stdout(sys.stderr):
        database.check_writable(path)
        attendances = take_attendance(league, logs.add)
        with Store.writing(path) as store:
            enrolled = enrol(league, attendances, host, store)
            total = count_unplayed(store, enrolled.bots)
            get_logger().info("playing", matches=total, secret_hash=enrolled.secret.hash)
            with progress(total) as show:
                run = _Run(league, enrolled, host, store, logs, show)
                try:
                    return run.to_the_end()
                except KeyboardInterrupt:
                    get_logger().warning("interrupted; run again to carry on", played=run.played)
                    raise
                finally:
                    logs.save()


class _Run:
    def __init__(
        self,
        league: League,
        enrolled: Enrolled,
        host: Host,
        store: Store,
        logs: BotLogs,
        show: Callable[[int], None],
    ) -> None:
        self.played = 0
        self._last = 0
        self._spot_checks = dict.fromkeys(enrolled.rulesets, _SPOT_CHECKS)
        self._terms = league.terms
        self._enrolled = enrolled
        self._host = host
        self._store = store
        self._logs = logs
        self._show = show
        self._archive = Archive(store)

    def to_the_end(self) -> Work:
        secret, rulesets, bots = self._enrolled
        streaks = Streaks(self._store.since_first_fault())
        began = time.perf_counter()
        while fixtures := first_block(unplayed(self._store, bots, self._last + 1)):
            block = Block(fixtures, rulesets, bots, secret, self._terms)
            arena = asyncio.run(play_block(block, streaks, self._keep, self._logs.add))
            with self._store.transaction():
                self._store.add_incidents(arena.incidents)
                self._store.add_thinking(arena.thinking)
        return Work(self.played, time.perf_counter() - began)

    def _keep(self, rows: list[Row]) -> None:
        if not rows:
            return
        self._spot_check(rows)
        with self._store.transaction():
            self._store.add_matches(rows)
        self.played += len(rows)
        self._last = rows[-1].id
        self._show(self.played)
        self._logs.save()
        if self._host.has_listeners:
            for row in rows:
                self._host.announce(self._archive.replay(row))

    def _spot_check(self, rows: list[Row]) -> None:
        """Verify each ruleset's first matches, so that no night is spent on worthless replays."""
        for row in rows:
            if row.places and self._spot_checks[row.ruleset]:
                self._spot_checks[row.ruleset] -= 1
                ruleset = self._enrolled.rulesets[row.ruleset]
                if verify(self._archive.replay(row), ruleset, self._enrolled.secret):
                    raise InputError(f"{ruleset} {UNREPEATABLE}")
