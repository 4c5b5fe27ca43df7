"""The part of a team's page that takes a search through the season's matches."""

import json
import threading
import time
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from croupier.engine.faults import Cause, Fault
from croupier.engine.steps import Chose
from croupier.replays.replay import DamagedReplayError
from croupier_tournament.season.comparison import Comparison, compare_versions
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.store.season_rows import Team
from croupier_tournament.store.season_store import SeasonStore
from croupier_tournament.web.season.snapshot import SeasonSnapshot

FAULTS_SHOWN = 10
NOTES_SHOWN = 10

_LOSSES_SEARCHED = 20
_REST_FOR_EACH_SECOND = 4


class OwnFault(NamedTuple):
    """A fault in one of the team's own seats."""

    match: int
    version: int | None
    fault: Fault


class OwnNote(NamedTuple):
    """The last note that the team's bot kept in a match that it lost, and the decision."""

    match: int
    step: int
    action: str
    note: str


class TeamRecord(NamedTuple):
    """How a team's last two versions compare, by ruleset id, and its latest faults and notes."""

    comparisons: dict[int, Comparison]
    faults: list[OwnFault]
    notes: list[OwnNote]


class _Kept(NamedTuple):
    record: TeamRecord
    fingerprint: str | None
    fresh_until: float


class TeamRecords:
    """Keeps each team's record, so that pages which poll the server cannot slow the matches."""

    def __init__(self) -> None:
        self._kept: dict[int, _Kept] = {}
        self._locks: dict[int, threading.Lock] = {}

    def of(self, store: SeasonStore, team: Team, snapshot: SeasonSnapshot) -> TeamRecord:
        """Return a team's record. It is read again for a new version, and otherwise in good time.

        If every team that has looked keeps looking, they use about a quarter of the time in all.
        """
        with self._locks.setdefault(team.id, threading.Lock()):
            kept, fingerprint = self._kept.get(team.id), snapshot.fingerprints.get(team.name)
            if kept and kept.fingerprint == fingerprint and time.monotonic() < kept.fresh_until:
                return kept.record
            began = time.thread_time()
            record = TeamRecord(
                {each.ruleset: each for each in compare_versions(store, team)},
                list(islice(_own_faults(store, team), FAULTS_SHOWN)),
                list(islice(_own_notes(store, team), NOTES_SHOWN)),
            )
            rest = _REST_FOR_EACH_SECOND * len(self._locks) * (time.thread_time() - began)
            self._kept[team.id] = _Kept(record, fingerprint, time.monotonic() + rest)
            return record


def _own_faults(store: SeasonStore, team: Team) -> Iterator[OwnFault]:
    """Yield a team's faults, latest first, without the forfeits that follow a suspension."""
    reader = ReplayReader(store)
    versions = {each.fingerprint: each.version for each in store.uploads(team.id)}
    own = {id: bot for id, bot in reader.bots.items() if bot.name == team.name}
    for row in store.search(bot=team.name, faulted=True):
        bots, forfeits = json.loads(row.bots), row.forfeits()
        if all(seat in forfeits for seat, bot in enumerate(bots) if bot in own):
            continue
        with reader.reporting_damage(row):
            faults = reader.replay(row).faults
        for fault in faults:
            if (bot := own.get(bots[fault.seat])) and fault.cause is not Cause.SUSPENSION:
                yield OwnFault(row.id, versions.get(bot.fingerprint), fault)


def _own_notes(store: SeasonStore, team: Team) -> Iterator[OwnNote]:
    """Yield the last note of each of a team's latest losses that has any."""
    reader = ReplayReader(store)
    for row in islice(store.search(bot=team.name, won=False), _LOSSES_SEARCHED):
        try:
            replay = reader.replay(row)
        except DamagedReplayError:  # That is no reason to keep a team from its page.
            continue
        notes = replay.notes_of([seat for seat, bot in enumerate(replay.bots) if bot == team.name])
        if notes and isinstance(step := replay.steps[(last := max(notes)) - 1], Chose):
            yield OwnNote(row.id, last, step.action, notes[last])
