"""Stored rows as replays."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from croupier.errors import InputError
from croupier.replays.replay import DamagedReplayError, Replay
from croupier.replays.transcript import write_transcript
from croupier.replays.verify import check_deal
from croupier_tournament.schedule.round import Round
from croupier_tournament.store.queries import Store, StoredBot
from croupier_tournament.store.rows import MatchRow, by_seat, causes_by_seat


class ReplayReader:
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

    def rows(self, number: int | None) -> Iterator[MatchRow]:
        """Yield every match, or the one with this number, which must exist."""
        if number is not None and not any(self._store.matches(number)):
            path = self._store.path
            raise InputError(f"{path} has no match {number}; see `croupier replay list {path}`")
        return self._store.matches(number)

    def scheduled(self, number: int) -> tuple[int, int, tuple[int, ...]]:
        """Return the ruleset, the deal and the bots that a league's match was due."""
        round = self._round_of(number)
        bots = tuple(round.tables[number - round.first_match].tolist())
        return round.ruleset, round.deal_of(number)[0], bots

    def seated(self, row: MatchRow) -> list[StoredBot]:
        """Return each seat's bot, and make sure that the schedule put it there."""
        if (ruleset := self.rulesets.get(row.ruleset)) and not row.fits(ruleset.info.seats):
            raise DamagedReplayError("its bots or its stored result cannot be read")
        ids = json.loads(row.bots) if ruleset else []
        if self.league is not None:
            due_ruleset, _, due_bots = self.scheduled(row.id)
            if (row.ruleset, tuple(ids)) != (due_ruleset, due_bots):
                raise DamagedReplayError("its ruleset or its bots are not those in the schedule")
        if row.ruleset not in self.rulesets or not self.bots.keys() >= set(ids):
            raise DamagedReplayError("its ruleset or one of its bots is missing")
        return [self.bots[id] for id in ids]

    def replay(self, row: MatchRow) -> Replay:
        """Read a replay, and make sure that it says what the standings were told."""
        names = [bot.name for bot in self.seated(row)]
        replay = Replay.decode(row.replay, row.id, self.rulesets[row.ruleset].info, names)
        faults = {} if replay.void else {fault.seat: fault for fault in replay.faults}
        told = by_seat(replay.places), by_seat(replay.scores), causes_by_seat(faults, replay.seats)
        if told != (row.places, row.scores, row.faults):
            raise DamagedReplayError("the stored result differs from the replay's")
        if self.league is not None and (flaw := check_deal(replay, self._deal_of(row)[0])):
            raise DamagedReplayError(flaw.reason)
        return replay

    def transcript(self, replay: Replay, row: MatchRow) -> str:
        """Write a row's replay as a line of an export. It holds the secret once that is public."""
        secret, (_, rotation) = self.rulesets[row.ruleset].secret, self._deal_of(row)
        return write_transcript(
            replay, secret, self.league, show_secret=self.is_closed, rotation=rotation
        )

    @contextmanager
    def reporting_damage(self, row: MatchRow) -> Iterator[None]:
        """Report damage as bad input, for commands that do not expect any."""
        try:
            yield
        except DamagedReplayError as error:
            place = f"{self._store.path}, match {row.id}"
            raise InputError(f"{place}: {error}; restore the file from a copy") from None

    def _deal_of(self, row: MatchRow) -> tuple[int, int | None]:
        return (row.id, None) if self.league is None else self._round_of(row.id).deal_of(row.id)

    def _round_of(self, number: int) -> Round:
        if self._round is None or number not in self._round.numbers:
            round = next(self._store.rounds(number), None)
            if round is None or number not in round.numbers:
                raise DamagedReplayError("it is not in the schedule")
            if round.repeated and not round.repeats(next(self._store.rounds(round.first_deal))):
                raise DamagedReplayError("the schedule gives it a deal that is not its table's")
            self._round = round
        return self._round
