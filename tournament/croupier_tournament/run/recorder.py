"""The recorder, which stores a running league's results and notifies plugins."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from structlog.contextvars import bound_contextvars

from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.verify import NOT_DETERMINISTIC, verify
from croupier_tournament.league.admission import admit_league
from croupier_tournament.league.format_rounds import FormatRounds
from croupier_tournament.league.load import League
from croupier_tournament.league.resume import start_or_resume
from croupier_tournament.run.collector import Delivery
from croupier_tournament.run.fault_log import FaultLog
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.suspensions import Forfeits, Suspensions
from croupier_tournament.store import database
from croupier_tournament.store.backlog import Backlog
from croupier_tournament.store.bot_logs import BotLogs
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow

_SPOT_CHECKS = 5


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
        self.backlog = Backlog(store, lineup.bots)
        self._suspensions = Suspensions(store, self.backlog, lineup.settings.timeouts_a_pairing)
        self.clock: Callable[[], float] | None = None
        """Set this to have each match stored with the time, as a season's are."""
        self.keeps_notes = True
        """Clear this if the database may be shared, as a final's may."""
        self._host = host
        self._reader = ReplayReader(store)
        self._fault_log = FaultLog(self._reader, store.suspensions())
        self._saves_steps = bool(lineup.unforgetting)
        self._spot_checks = Counter(dict.fromkeys(lineup.rulesets, _SPOT_CHECKS))
        self._began = time.perf_counter()
        self._show_progress: Callable[[int], None] = lambda played: None
        with store.transaction():
            removed = self._settle()
            store.set_suspensions(self.forfeits.suspensions)
        if removed:
            get_logger().warning(
                "suspensions have changed, so some matches are played again", matches=len(removed)
            )
        self._fault_log.note([], self.forfeits.suspensions)
        self._formats = [FormatRounds(store, host, *each) for each in store.format_states().items()]
        self._format_error: InputError | None = None
        self._schedule_next_rounds()

    @property
    def forfeits(self) -> Forfeits:
        """The suspensions that follow from the stored matches."""
        return self._suspensions.forfeits

    @property
    def played(self) -> int:
        """How many matches this run has given a result that still stands."""
        return self.backlog.total - self.backlog.owed

    @contextmanager
    def playing(self) -> Iterator[None]:
        """Show progress while the body plays, and then raise any error from the league's format."""
        total = self.backlog.total
        get_logger().info("playing", matches=total, secret_hash=self.lineup.secret.hash)
        try:
            with progress(0 if self._formats else total) as show:
                if not self._formats:  # Otherwise the total is unknown, and each round is logged.
                    self._show_progress = lambda played: show(min(played, total))
                yield
        except KeyboardInterrupt:
            get_logger().warning("interrupted; run again to carry on", played=self.played)
            raise
        if self._format_error:
            raise self._format_error

    def record(self, delivery: Delivery) -> Forfeits:
        """Store a delivery, log its faults, and pass its replays to listening plugins.

        Return the forfeits that apply from now on.
        """
        if not self.keeps_notes:
            delivery = delivery.without_notes()
        rows, before = self._not_yet_stored(delivery.rows), self.forfeits
        if self._spot_checks.total():
            self._spot_check(rows)
        with self.store.transaction():
            self.store.add_incidents(delivery.incidents)
            self.store.add_thinking(delivery.thinking)
            self.store.save_unfinished(delivery.unfinished)
            if rows:
                rows = self._add_matches(rows)
            if self.forfeits != before:
                self.store.set_suspensions(self.forfeits.suspensions)
        self.backlog.give_back(delivery.cancelled)
        self.logs.save()
        if delivery.rows:
            self._show_progress(self.played)
            self._fault_log.note(rows, self.forfeits.suspensions)
        if self._host.has_listeners:
            for row in rows:
                self._host.notify_match_finished(self._reader.replay(row))
        if delivery.rows and not self._format_error:
            try:
                self._schedule_next_rounds()
            except InputError as error:
                self._format_error = error  # Play ends by itself, so bots are let go in good order.
        return self.forfeits

    def summary(self) -> RunSummary:
        """Sum up this run so far."""
        return RunSummary(self.played, time.perf_counter() - self._began)

    def _schedule_next_rounds(self) -> None:
        """Once nothing is owed, ask a format that decides its rounds from results for the next."""
        if self.backlog.owed or not self._formats:
            return
        # All rulesets advance together, so that a kill cannot change the numbers of their matches.
        with self.store.transaction():
            for rounds in self._formats:
                rounds.advance()
        self.backlog.read_new_rounds()
        timeouts = self.lineup.settings.timeouts_a_pairing
        self._suspensions = Suspensions(self.store, self.backlog, timeouts)
        self._suspensions.settle()

    def _not_yet_stored(self, rows: list[MatchRow]) -> list[MatchRow]:
        """Drop the rows that were delivered before, by a worker that then died."""
        is_stored = self.backlog.is_stored[[row.id for row in rows]]
        return list(compress(rows, ~is_stored)) if is_stored.any() else rows

    def _add_matches(self, rows: list[MatchRow]) -> list[MatchRow]:
        """Store matches, and return those that agree with the suspensions and so stay stored."""
        self.store.add_matches(rows)
        if self._saves_steps:
            self.store.forget_unfinished(rows)
        self.store.note_played(numbers := [row.id for row in rows])
        if self.clock:
            self.store.date_matches(numbers, self.clock())
        self.backlog.store(numbers)
        self._suspensions.note(rows)
        removed = set(self._settle())
        return [row for row in rows if row.id not in removed] if removed else rows

    def _settle(self) -> list[int]:
        if removed := self._suspensions.settle():
            self.store.remove_matches(removed, keep_steps=self._saves_steps)
        return removed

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
