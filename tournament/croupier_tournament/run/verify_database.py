"""Verifying the matches in a database. A large one is verified on every core."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from google.protobuf.message import DecodeError

from croupier.console.progress import progress
from croupier.errors import InputError, errors_at
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.players.recorded import RecordedPlayer
from croupier.plugins.host import Host
from croupier.replays.encoding import without_notes
from croupier.replays.replay import DamagedReplayError
from croupier.replays.verification_report import VerificationReport
from croupier.replays.verify import Discrepancy
from croupier.replays.verify_many import Verifier
from croupier.v1 import game_pb2
from croupier_tournament.run.workers.batches import count_workers, open_workers
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.rows import MatchRow

_BATCH_MATCHES = 5000
"""How many matches a worker takes at a time."""

_MIN_BATCHES_FOR_POOL = 5
"""With fewer batches, starting the workers would take more time than they save."""


def verify_database(
    store: Store, host: Host, match: int | None, workers: int | None
) -> VerificationReport:
    """Verify a database's matches, or only the one numbered `match`."""
    if match is not None:
        return _verify_rows(ReplayReader(store).rows(match), store, host)
    batches, total = list(store.id_ranges(_BATCH_MATCHES)), store.last_match()
    report = VerificationReport()
    with progress(total if len(batches) > 1 else 0) as show:

        def add(part: VerificationReport) -> None:
            nonlocal report
            report += part
            show(report.checked)

        if (workers := count_workers(workers, len(batches), _MIN_BATCHES_FOR_POOL)) > 1:
            with open_workers(host, workers) as pool:
                for _, part in pool.map(partial(_verify_batch, store.path), batches):
                    add(part)
        else:
            for batch in batches:
                add(_verify_rows(store.between(*batch), store, host))
    return report


def _verify_batch(path: Path, host: Host, batch: tuple[int, int]) -> VerificationReport:
    with Store.reading(path, checked=True) as store:
        return _verify_rows(store.between(*batch), store, host)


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
        """Tell whether playing the match again gives this row, byte for byte but for notes.

        A match that had a fault, was void or reached the step limit always gives False.
        """
        if row.faults or not row.places:
            return False
        try:
            id, deal, bots = self._reader.scheduled(row.id)
            ruleset, secret = self._rulesets[id]
            player = RecordedPlayer(game_pb2.Replay.FromString(row.replay).steps[:])
        except (DamagedReplayError, DecodeError, KeyError, TypeError):
            return False
        table = Table(row.id, deal, ruleset, bots)
        match = Match(table, [player] * len(bots), secret, self._SETTINGS, Match.advance)
        match.advance()
        again = MatchRow.of(match, id)
        is_same = again == row or again == row._replace(replay=without_notes(row.replay))
        return is_same and not match.stopped_at and self._bots.issuperset(bots)
