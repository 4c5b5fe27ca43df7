"""Verifying the matches in a file. A large database is verified on every core."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from google.protobuf.message import DecodeError

from croupier.console.logs import get_logger
from croupier.console.progress import progress
from croupier.errors import InputError, errors_at
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.players.recorded import RecordedPlayer
from croupier.plugins.host import Host
from croupier.replays.replay import DamagedReplayError
from croupier.replays.transcript import Transcript
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verify import Discrepancy
from croupier.replays.verify_many import Verifier
from croupier.system import usable_cores
from croupier.v1 import game_pb2
from croupier_tournament.league.format_rounds import FormatRounds
from croupier_tournament.proof.comparison import Comparison
from croupier_tournament.proof.exported_league import open_export
from croupier_tournament.proof.reading import Manifest
from croupier_tournament.run.workers.processes import open_processes
from croupier_tournament.store.database import is_sqlite
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow

_BATCH_MATCHES = 5000
"""How many matches a worker takes at a time."""

_MIN_BATCHES_FOR_POOL = 5
"""With fewer batches, starting the workers would take more time than they save."""


def verify_file(
    path: Path, host: Host, match: int | None, workers: int | None
) -> VerificationReport:
    """Verify a database or an export, or only the match numbered `match` in it.

    If `workers` is None, their number is chosen to suit the machine and the size of the database.
    """
    if not is_sqlite(path):
        return _verify_export(path, Verifier(host), match)
    with Store.reading(path) as store:
        if match is not None:
            return _verify_rows(ReplayReader(store).rows(match), store, host)
        batches, total = list(store.id_ranges(_BATCH_MATCHES)), store.last_match()
        default_workers = usable_cores() if len(batches) >= _MIN_BATCHES_FOR_POOL else 1
        if (workers := min(workers or default_workers, len(batches))) > 1:
            parts = _on_workers(path, host, batches, workers)
        else:
            parts = (_verify_rows(store.between(*each), store, host) for each in batches)
        report = VerificationReport()
        with progress(total if len(batches) > 1 else 0) as show:
            for part in parts:
                report += part
                show(report.checked)
        _verify_formats(store, host, report)
        return report


def verify_with_manifest(
    path: Path, manifest: Manifest, host: Host, match: int | None, workers: int | None
) -> Comparison:
    """Verify a file as `verify_file` does, and also compare it with a manifest."""
    if not is_sqlite(path):
        verifier = Verifier(host)
        comparison = Comparison(manifest, verifier.report)
        _verify_export(path, verifier, match, comparison.check_line)
        if match is None:
            comparison.check_missing()
        has_format = any(each.format for each in manifest.header.rulesets)
        if has_format and match is None and not (comparison.handback or verifier.report.failed):
            with open_export(path, manifest) as league:
                _verify_formats(league, host, verifier.report)
        return comparison
    if match is not None:
        raise InputError("--manifest checks the whole of a database; leave the match's number out")
    with Store.reading(path) as store:
        own = Manifest.of(store)
    comparison = Comparison(manifest, verify_file(path, host, None, workers))
    comparison.check_database(own)
    return comparison


def _verify_formats(store: Store, host: Host, report: VerificationReport) -> None:
    """Check that a league's rounds, ranks and series follow from its results, by its format."""
    for id, state in () if report.failed else store.format_states().items():
        if state.format not in host.names("format"):
            get_logger().warning(
                "who played whom is not checked, as no plugin has the format", format=state.format
            )
            continue
        try:
            reasons = list(FormatRounds(store, host, id, state).discrepancies())
        except InputError as error:
            reasons = [str(error).partition("; fix its plugin")[0]]
        for reason in reasons:
            report.fail(None, Discrepancy(0, reason))


def _verify_export(
    path: Path,
    verifier: Verifier,
    match: int | None,
    check_schedule: Callable[[Transcript], Discrepancy | None] | None = None,
) -> VerificationReport:
    verifier.check_file(path, match, check_schedule)
    if not verifier.report.checked:
        raise InputError(f"{path} has no match {match}; leave the number out to check them all")
    return verifier.report


def _on_workers(
    path: Path, host: Host, batches: list[tuple[int, int]], workers: int
) -> Iterator[VerificationReport]:
    files = tuple(plugin.origin for plugin in host.files)
    try:
        with open_processes() as processes:
            yield from processes.executor(workers).map(partial(_verify_batch, path, files), batches)
    except BrokenProcessPool:
        raise InputError("a worker died; try again with --workers 1") from None


_cached_host = cache(Host)


def _verify_batch(
    path: Path, plugin_files: tuple[str, ...], batch: tuple[int, int]
) -> VerificationReport:
    with Store.reading(path, checked=True) as store:
        return _verify_rows(store.between(*batch), store, _cached_host(plugin_files))


def _verify_rows(rows: Iterable[MatchRow], store: Store, host: Host) -> VerificationReport:
    """Verify rows, by a fast path where possible.

    Most rows pass because playing the match again reproduces them exactly. The rest go through the
    Verifier step by step, which can say what is wrong.
    """
    reader, verifier = ReplayReader(store), Verifier(host)
    rerun, report = _Rerun(reader, host), verifier.report
    for row in rows:
        if rerun.reproduces(row):
            report.checked += 1
            report.dice_checked += 1
            report.secret_hashes.add(reader.rulesets[row.ruleset].secret.hash)
            continue
        try:
            with errors_at(f"{store.path}, match {row.id}"):
                verifier.check(reader.replay(row), reader.rulesets[row.ruleset].secret)
        except DamagedReplayError as error:
            report.note(row.id, Discrepancy(0, str(error)))
    return report


class _Rerun:
    """Plays a league's matches again from its schedule and secret, taking the recorded choices."""

    _SETTINGS = MatchSettings()

    def __init__(self, reader: ReplayReader, host: Host) -> None:
        self._reader = reader
        self._bots = set(reader.bots)
        self._rulesets = {}
        for id, (stored, secret) in reader.rulesets.items() if reader.league is not None else ():
            with suppress(InputError):
                if (ruleset := host.ruleset_of(stored)).actions == stored.actions:
                    self._rulesets[id] = ruleset, secret

    def reproduces(self, row: MatchRow) -> bool:
        """Tell whether playing the match again gives this row, byte for byte.

        A match that had a fault, was void or reached the step limit always gives False.
        """
        if row.faults or not row.places:
            return False
        try:
            id, deal, bots = self._reader.scheduled(row.id)
            ruleset, secret = self._rulesets[id]
            player = RecordedPlayer(game_pb2.Replay.FromString(row.replay).steps)
        except (DamagedReplayError, DecodeError, KeyError, TypeError):
            return False
        table = Table(row.id, deal, ruleset, bots)
        match = Match(table, [player] * len(bots), secret, self._SETTINGS, Match.advance)
        match.advance()
        is_same = not match.stopped_at and MatchRow.of(match, id) == row
        return is_same and self._bots.issuperset(bots)
