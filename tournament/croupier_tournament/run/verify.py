"""Verifying all the matches in a file, on every core if they are many."""

from collections.abc import Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from google.protobuf.message import DecodeError

from croupier.console.progress import progress
from croupier.errors import InputError, errors_at
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.players.recorded import RecordedPlayer
from croupier.plugins.host import Host
from croupier.replays.replay import DamagedReplayError
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verifier import Verifier
from croupier.replays.verify import Discrepancy
from croupier.system import usable_cores
from croupier.v1 import game_pb2
from croupier_tournament.run.workers.processes import open_processes
from croupier_tournament.store.database import is_sqlite
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow

_STRETCH = 5000
"""How many matches a worker takes at a time."""

_WORTH_A_POOL = 5
"""In fewer stretches, starting the workers would take longer than they save."""


def verify_file(
    path: Path, host: Host, match: int | None, workers: int | None
) -> VerificationReport:
    """Verify a database or an export, or one match in it. `workers` of None suits the machine."""
    if not is_sqlite(path):
        verifier = Verifier(host)
        verifier.check_file(path, match)
        if not verifier.report.checked:
            raise InputError(f"{path} has no match {match}; leave the number out to check them all")
        return verifier.report
    with Store.reading(path) as store:
        if match is not None:
            return _verify_rows(ReplayReader(store).rows(match), store, host)
        stretches, total = list(store.stretches(_STRETCH)), store.last_match()
        usual = usable_cores() if len(stretches) >= _WORTH_A_POOL else 1
        if (workers := min(workers or usual, len(stretches))) > 1:
            parts = _on_workers(path, host, stretches, workers)
        else:
            parts = (_verify_rows(store.between(*each), store, host) for each in stretches)
        report = VerificationReport()
        with progress(total if len(stretches) > 1 else 0) as show:
            for part in parts:
                report += part
                show(report.checked)
        return report


def _on_workers(
    path: Path, host: Host, stretches: list[tuple[int, int]], workers: int
) -> Iterator[VerificationReport]:
    files = tuple(plugin.origin for plugin in host.files)
    try:
        with open_processes() as processes:
            yield from processes.executor(workers).map(partial(_work, path, files), stretches)
    except BrokenProcessPool:
        raise InputError("a worker died; try again with --workers 1") from None


_host_with = cache(Host)


def _work(
    path: Path, plugin_files: tuple[str, ...], stretch: tuple[int, int]
) -> VerificationReport:
    with Store.reading(path, checked=True) as store:
        return _verify_rows(store.between(*stretch), store, _host_with(plugin_files))


def _verify_rows(rows: Iterable[MatchRow], store: Store, host: Host) -> VerificationReport:
    """Most rows pass by being made again. The rest are gone through step by step, to say why."""
    reader, verifier = ReplayReader(store), Verifier(host)
    rerun, report = _Rerun(reader, host), verifier.report
    for row in rows:
        if rerun.makes(row):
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

    def makes(self, row: MatchRow) -> bool:
        """Tell whether a match without incident comes out as this row, byte for byte."""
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
