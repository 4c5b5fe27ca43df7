"""Stored rows as replays."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from croupier.errors import InputError
from croupier.replay import DamagedReplayError, Replay
from croupier.verify import check_deal
from croupier_tournament.rounds import Round
from croupier_tournament.rows import Row, by_seat, causes_by_seat
from croupier_tournament.store import Store, StoredBot


class Archive:
    """Reads replays back, with the catalogues and names that were stored beside them."""

    def __init__(self, store: Store) -> None:
        settings = store.settings()
        self.league: str | None = settings.get("name")
        """None for a file of single matches."""
        self.is_closed = bool(settings.get("closed"))
        self.rulesets = store.rulesets()
        self.bots = store.bots()
        self._store = store
        self._round: Round | None = None

    def latest(self) -> int:
        """Return the number of the last match."""
        return self._store.last_match() or 1

    def rows(self, number: int | None) -> Iterator[Row]:
        """Yield every match, or the one with this number, which must exist."""
        if number is not None and not any(self._store.matches(number)):
            path = self._store.path
            raise InputError(f"{path} has no match {number}; see `croupier replay list {path}`")
        return self._store.matches(number)

    def seated(self, row: Row) -> list[StoredBot]:
        """Return each seat's bot, and make sure that the schedule put it there."""
        ids = json.loads(row.bots)
        if self.league is not None and (row.ruleset, ids) != self._scheduled(row.id):
            raise DamagedReplayError("its ruleset or its bots are not those in the schedule")
        if row.ruleset not in self.rulesets or not self.bots.keys() >= set(ids):
            raise DamagedReplayError("its ruleset or one of its bots is missing")
        return [self.bots[id] for id in ids]

    def replay(self, row: Row) -> Replay:
        """Read a replay, and make sure that it says what the standings were told."""
        names = [bot.name for bot in self.seated(row)]
        replay = Replay.decode(row.replay, row.id, self.rulesets[row.ruleset].info, names)
        faults = {} if replay.void else {fault.seat: fault for fault in replay.faults}
        told = by_seat(replay.places), by_seat(replay.scores), causes_by_seat(faults, replay.seats)
        if told != (row.places, row.scores, row.faults):
            raise DamagedReplayError("the stored result differs from the replay's")
        if self.league is not None and (flaw := check_deal(replay)):
            raise DamagedReplayError(flaw.reason)
        return replay

    @contextmanager
    def trusting(self, row: Row) -> Iterator[None]:
        """Report damage as bad input, for commands that do not expect any."""
        try:
            yield
        except DamagedReplayError as error:
            place = f"{self._store.path}, match {row.id}"
            raise InputError(f"{place}: {error}; restore the file from a copy") from None

    def _scheduled(self, number: int) -> tuple[int, list[int]] | None:
        if self._round is None or number not in self._round.numbers:
            self._round = next(self._store.rounds(number), None)
        if self._round is None or number not in self._round.numbers:
            return None
        return self._round.ruleset, self._round.tables[number - self._round.first_match].tolist()
