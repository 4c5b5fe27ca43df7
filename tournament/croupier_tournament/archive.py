"""Stored rows as replays."""

from collections.abc import Iterator

from croupier.errors import InputError
from croupier.replay import DamagedReplayError, Replay
from croupier.v1 import game_pb2
from croupier_tournament.rows import Row, by_seat, causes_by_seat
from croupier_tournament.store import Store


class Archive:
    """Reads replays back, with the catalogues and names that were stored beside them."""

    def __init__(self, store: Store) -> None:
        self.rulesets = store.rulesets()
        self.bots = store.bots()
        self._store = store
        self._names = {id: bot.name for id, bot in self.bots.items()}
        settings = store.settings()
        self.is_closed = bool(settings.get("closed"))
        self._is_league = settings.get("kind") == "league"

    def latest(self) -> int:
        """Return the number of the last match."""
        return self._store.last_match() or 1

    def rows(self, number: int | None) -> Iterator[Row]:
        """Yield every match, or the one with this number, which must exist."""
        if number is not None and not any(self._store.matches(number)):
            path = self._store.path
            raise InputError(f"{path} has no match {number}; see `croupier replay list {path}`")
        return self._store.matches(number)

    def replay(self, row: Row) -> Replay:
        """Read a replay, and make sure that it says what the standings were told."""
        if row.ruleset not in self.rulesets:
            raise DamagedReplayError("its ruleset is missing")
        replay = Replay.decode(row.replay, row.id, self.rulesets[row.ruleset].info, self._names)
        bots = tuple(game_pb2.Replay.FromString(row.replay).bots)
        faults = causes_by_seat({fault.seat: fault for fault in replay.faults}, replay.seats)
        columns = (by_seat(bots), by_seat(replay.places), by_seat(replay.scores), faults)
        if columns != (row.bots, row.places, row.scores, row.faults):
            raise DamagedReplayError("the stored result differs from the replay's")
        if self._is_league and replay.deal != row.id:
            raise DamagedReplayError(f"the stored replay is that of match {replay.deal}")
        return replay
