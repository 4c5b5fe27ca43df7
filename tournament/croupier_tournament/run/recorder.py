"""The recorder, which stores a running league's results, logs faults and notifies plugins."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from structlog.contextvars import bound_contextvars

from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.engine.faults import Cause
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.verify import NOT_DETERMINISTIC, verify
from croupier_tournament.league.admission import admit_league
from croupier_tournament.league.load import League
from croupier_tournament.league.resume import start_or_resume
from croupier_tournament.run.blocks import BotActivity, Lineup
from croupier_tournament.run.suspension import Suspensions, faulted_seats, forfeited_seats
from croupier_tournament.store import database
from croupier_tournament.store.bot_logs import BotLogs
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.unplayed import UnplayedTables, count_unplayed, unplayed

_SPOT_CHECKS = 5
_VOIDS_TO_LOG, _FAULTS_TO_LOG = 10, 3
_TABLES_AT_ONCE = 20_000


class RunSummary(NamedTuple):
    """How many matches one run played, and how long it took."""

    played: int
    seconds: float


class Recorder:
    """The only writer of a league's results."""

    def __init__(self, lineup: Lineup, host: Host, store: Store, logs: BotLogs) -> None:
        self.lineup = lineup
        self.store = store
        self.logs = logs
        self.suspensions = Suspensions(store.since_first_fault())
        self.total = count_unplayed(store, lineup.bots)
        self.played = 0
        self._host = host
        self._reader = ReplayReader(store)
        self._spot_checks = Counter(dict.fromkeys(lineup.rulesets, _SPOT_CHECKS))
        self._voids = 0
        self._faults: Counter[str] = Counter()
        self._began = time.perf_counter()
        self._known_suspended = set(self.suspensions.suspended)
        self._show_progress: Callable[[int], None] = lambda played: None

    def unplayed(self) -> Iterator[UnplayedTables]:
        """Yield the unplayed tables, round by round.

        They are fetched in batches, because a query that stayed open would block checkpoints and
        let the write-ahead log grow.
        """
        first = 1
        while rounds := self._next_rounds(first):
            first = int(rounds[-1].numbers[-1]) + 1
            yield from rounds

    def _next_rounds(self, first: int) -> list[UnplayedTables]:
        rounds, tables = [], 0
        for each in unplayed(self.store, self.lineup.bots, first):
            if len(each.numbers) and each.numbers[-1] >= first:
                rounds.append(each)
                if (tables := tables + len(each.numbers)) >= _TABLES_AT_ONCE:
                    break
        return rounds

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Show progress while the body plays."""
        get_logger().info("playing", matches=self.total, secret_hash=self.lineup.secret.hash)
        try:
            with progress(self.total) as self._show_progress:
                yield
        except KeyboardInterrupt:
            get_logger().warning("interrupted; run again to carry on", played=self.played)
            raise

    def record(self, rows: list[MatchRow]) -> None:
        """Store finished matches, log their faults, and pass their replays to listening plugins."""
        if not rows:
            return
        if self._spot_checks.total():
            self._spot_check(rows)
        with self.store.transaction():
            self.store.add_matches(rows)
        self.played += len(rows)
        self._show_progress(self.played)
        self.logs.save()
        self._log_problems(rows)
        if self._host.has_listeners:
            for row in rows:
                self._host.notify_match_finished(self._reader.replay(row))

    def summary(self) -> RunSummary:
        """Sum up this run so far."""
        return RunSummary(self.played, time.perf_counter() - self._began)

    def record_activity(self, activity: BotActivity) -> None:
        """Store the bots' incidents and thinking time."""
        if activity.incidents or activity.thinking:
            with self.store.transaction():
                self.store.add_incidents(activity.incidents)
                self.store.add_thinking(activity.thinking)

    def _spot_check(self, rows: list[MatchRow]) -> None:
        """Verify each ruleset's first few matches, to stop early if it is not deterministic.

        Otherwise a long run could be spent on replays that can never be verified.
        """
        for row in rows:
            if row.places and self._spot_checks[row.ruleset]:
                self._spot_checks[row.ruleset] -= 1
                ruleset = self.lineup.rulesets[row.ruleset]
                if verify(self._reader.replay(row), ruleset, self.lineup.secret):
                    raise InputError(f"{ruleset} {NOT_DETERMINISTIC}")

    def _log_problems(self, rows: list[MatchRow]) -> None:
        """Log new suspensions, the first few void matches, and each bot's first few faults."""
        log = get_logger()
        for row in [row for row in rows if row.faults or not row.places]:
            if not row.places:
                self._voids += 1
                if self._voids <= _VOIDS_TO_LOG:
                    log.warning("match void", match=row.id, error=self._reader.replay(row).void)
            elif faulted_seats(row) != forfeited_seats(row):
                replay = self._reader.replay(row)
                for seat, step, cause, detail in replay.faults:
                    if cause is Cause.SUSPENSION:
                        continue
                    self._faults[bot := replay.bots[seat]] += 1
                    log_fault = log.warning if self._faults[bot] <= _FAULTS_TO_LOG else log.debug
                    log_fault(
                        "fault", match=row.id, bot=bot, step=step, cause=cause.value, detail=detail
                    )
                    if self._faults[bot] == _FAULTS_TO_LOG:
                        log.warning("this bot's later faults are stored, but not logged", bot=bot)
        for ruleset, id in sorted(self.suspensions.suspended - self._known_suspended):
            bot, title = self._reader.bots[id].name, str(self.lineup.rulesets[ruleset])
            log.warning("suspended for faults in a row", bot=bot, ruleset=title)
            self._known_suspended.add((ruleset, id))


@contextmanager
def open_league(league: League, host: Host, path: Path) -> Iterator[Recorder]:
    """Admit a league's bots, create or update its database at `path`, and yield its recorder."""
    logs = BotLogs(path)
    with bound_contextvars(league=league.name):
        database.check_writable(path)
        try:
            with (
                admit_league(league, logs.add, path) as (league, statuses),
                Store.writing(path, checked=True) as store,
            ):
                secret, rulesets, bots = start_or_resume(league, statuses, host, store)
                yield Recorder(Lineup(secret, rulesets, bots, league.settings), host, store, logs)
        finally:
            logs.save()
