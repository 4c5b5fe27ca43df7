"""A league rebuilt from its export and its manifest, so that the standings code can read it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from croupier.bots.entrant import Readiness
from croupier.engine.dice import SECRET_BYTES, Secret
from croupier.engine.steps import Chose
from croupier.errors import InputError
from croupier.replays.replay import Replay
from croupier.replays.transcript import read_transcripts
from croupier.replays.verification_report import VerificationReport
from croupier_tournament.proof.comparison import Comparison
from croupier_tournament.proof.match_hash import encode
from croupier_tournament.proof.reading import Manifest
from croupier_tournament.schedule.round import Round
from croupier_tournament.store import migrations
from croupier_tournament.store.connections import reporting_errors
from croupier_tournament.store.format_state import FormatState
from croupier_tournament.store.queries import Store, StoredBot, StoredRuleset
from croupier_tournament.store.rows import MatchRow, by_seat, causes_by_seat
from croupier_tournament.store.suspension import Suspension

_ABSENCE = "could not play (the manifest does not say why)"


class ExportedLeague(Store):
    """A store whose matches come from an export, and whose other answers come from a manifest.

    A manifest has no thinking times, incidents or changes of settings, so this store has none.
    """

    def __init__(self, path: Path, connection: sqlite3.Connection, manifest: Manifest) -> None:
        super().__init__(path, connection)
        self.report = VerificationReport()
        """How the export differs from the manifest. If it does, this store is incomplete."""
        self._manifest, self._header = manifest, manifest.header
        self._secret: Secret = _SealedSecret(manifest.header.secret_hash)
        self._step_limit = 2**31
        with self.transaction():
            self.add_matches(self._rows())

    def settings(self) -> dict[str, Any]:
        return {
            "kind": "league",
            "name": self._header.league,
            "closed": not isinstance(self._secret, _SealedSecret),
            "step_limit": self._step_limit,
            "dropped_rulesets": [i for i, each in enumerate(self._header.rulesets) if each.dropped],
        }

    def secret(self) -> Secret:
        return self._secret

    def rulesets(self) -> dict[int, StoredRuleset]:
        rulesets = self._manifest.rulesets
        return {id: StoredRuleset(info, self._secret) for id, info in enumerate(rulesets)}

    def bots(self) -> dict[int, StoredBot]:
        identities, bots = [each.identity for each in self._manifest.rulesets], {}
        for id, bot in enumerate(self._header.bots):
            sits_out = tuple(each for at, each in enumerate(identities) if at not in bot.rulesets)
            readiness = Readiness((), _ABSENCE if bot.absent else None, sits_out)
            bots[id] = StoredBot(
                bot.name, bot.fingerprint, readiness, bot.entered, bot.staff, bot.unisolated
            )
        return bots

    def format_states(self) -> dict[int, FormatState]:
        return {id: each.format for id, each in enumerate(self._header.rulesets) if each.format}

    def rounds(self, from_match: int = 1) -> Iterator[Round]:
        rounds = self._manifest.rounds
        return (rounds[at] for at in range(self._manifest.round_index(from_match), len(rounds)))

    def suspensions(self) -> list[Suspension]:
        return [
            Suspension(each.ruleset, each.bot, tuple(each.rivals), each.reason, tuple(each.faults))
            for each in self._header.suspensions
        ]

    def _rows(self) -> Iterator[MatchRow]:
        """Yield a row for each line of the export that agrees with the manifest."""
        comparison = Comparison(self._manifest, self.report)
        for line in read_transcripts(self.path):
            if line.handback is not None:
                raise InputError(
                    f"{self.path} is a handback, with one bot's matches; give the whole export"
                )
            replay, discrepancy = line.replay, comparison.check_line(line)
            self.report.note(replay.match, discrepancy, line.line)
            if discrepancy is None:
                self._secret = line.secret or self._secret
                self._step_limit = min(self._step_limit, replay.stopped_at or self._step_limit)
                yield self._row(replay, replay.match or 0)
        comparison.check_missing()

    def _row(self, replay: Replay, match: int) -> MatchRow:
        round, bots = self._manifest.seats_of(match)
        faults = {} if replay.void else {fault.seat: fault for fault in replay.faults}
        return MatchRow(
            id=match,
            ruleset=round.ruleset,
            bots=by_seat(tuple(bots)) or "",
            places=by_seat(replay.places),
            scores=by_seat(replay.scores),
            faults=causes_by_seat(faults, replay.seats),
            decisions=sum(isinstance(step, Chose) for step in replay.steps),
            replay=encode(replay, self._manifest.rulesets[round.ruleset]) or b"",
        )


@contextmanager
def open_export(path: Path, manifest: Manifest) -> Iterator[ExportedLeague]:
    """Load an export into a temporary database, which SQLite deletes when the block ends."""
    with reporting_errors(path), closing(sqlite3.connect("")) as connection:
        migrations.migrate(connection)
        yield ExportedLeague(path, connection, manifest)


class _SealedSecret(Secret):
    """Stands in for the secret of a league that is not closed. Only its hash is true."""

    def __init__(self, hash: str) -> None:
        super().__init__(bytes(SECRET_BYTES))
        self.hash = hash
