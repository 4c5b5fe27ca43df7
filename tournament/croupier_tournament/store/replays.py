"""The replay reader, which decodes stored matches and checks them against the schedule."""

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
    """Reads replays from a database, using its stored action catalogues and bots' names.

    A row that is inconsistent with itself or with the schedule raises DamagedReplayError.
    """

    def __init__(self, store: Store) -> None:
        settings = store.settings()
        self.league: str | None = settings.get("name")
        """The league's name, or None for a file of single matches."""
        self.is_closed = bool(settings.get("closed"))
        self.rulesets = store.rulesets()
        self.bots = store.bots()
        self._store = store
        self._round: Round | None = None
        self._numbers = range(0)  # Those of `_round`.

    def latest(self) -> int:
        """Return the number of the last match, or 1 if there is none."""
        return self._store.last_match() or 1

    def rows(self, number: int | None) -> Iterator[MatchRow]:
        """Yield every match, or the one with this number, which must exist."""
        if number is not None and not any(self._store.matches(number)):
            path = self._store.path
            raise InputError(f"{path} has no match {number}; see `croupier replay list {path}`")
        return self._store.matches(number)

    def scheduled(self, number: int) -> tuple[int, int, tuple[int, ...]]:
        """Return the ruleset's id, the deal and each seat's bot that the schedule gives a match."""
        round = self._round_of(number)
        bots = tuple(round.tables[number - round.first_match].tolist())
        if (ruleset := self.rulesets[round.ruleset].info).scoring.partnerships:
            bots = ruleset.by_seat(bots)
        return round.ruleset, round.deal_of(number)[0], bots

    def seated(self, row: MatchRow) -> list[StoredBot]:
        """Return each seat's bot, after checking a league's row against the schedule."""
        if (ruleset := self.rulesets.get(row.ruleset)) and not row.fits(ruleset.info.seats):
            raise DamagedReplayError("its bots or its stored result cannot be read")
        ids = json.loads(row.bots) if ruleset else []
        if self.league is not None:
            scheduled_ruleset, _, scheduled_bots = self.scheduled(row.id)
            if (row.ruleset, tuple(ids)) != (scheduled_ruleset, scheduled_bots):
                raise DamagedReplayError("its ruleset or its bots are not those in the schedule")
        if row.ruleset not in self.rulesets or not self.bots.keys() >= set(ids):
            raise DamagedReplayError("its ruleset or one of its bots is missing")
        return [self.bots[id] for id in ids]

    def replay(self, row: MatchRow) -> Replay:
        """Decode a row's replay, and check it against the columns that the standings use."""
        names = [bot.name for bot in self.seated(row)]
        replay = Replay.decode(row.replay, row.id, self.rulesets[row.ruleset].info, names)
        faults = {} if replay.void else {fault.seat: fault for fault in replay.faults}
        expected = (
            by_seat(replay.places),
            by_seat(replay.scores),
            causes_by_seat(faults, replay.seats),
        )
        if expected != (row.places, row.scores, row.faults):
            raise DamagedReplayError("the stored result differs from the replay's")
        if self.league is not None and (discrepancy := check_deal(replay, self._deal_of(row)[0])):
            raise DamagedReplayError(discrepancy.reason)
        return replay

    def transcript(self, replay: Replay, row: MatchRow, handback: str | None = None) -> str:
        """Return a replay as a line of an export, with the secret if the league is closed.

        `handback` names the bot whose handback the line is for.
        """
        secret, (_, rotation) = self.rulesets[row.ruleset].secret, self._deal_of(row)
        return write_transcript(
            replay,
            secret,
            self.league,
            show_secret=self.is_closed,
            rotation=rotation,
            handback=handback,
        )

    @contextmanager
    def reporting_damage(self, row: MatchRow) -> Iterator[None]:
        """Turn a DamagedReplayError into an InputError that names the file and the match."""
        try:
            yield
        except DamagedReplayError as error:
            place = f"{self._store.path}, match {row.id}"
            raise InputError(f"{place}: {error}; restore the file from a copy") from None

    def _deal_of(self, row: MatchRow) -> tuple[int, int | None]:
        return (row.id, None) if self.league is None else self._round_of(row.id).deal_of(row.id)

    def _round_of(self, number: int) -> Round:
        if self._round is None or number not in self._numbers:
            round = next(self._store.rounds(number), None)
            if round is None or number not in round.numbers:
                raise DamagedReplayError("it is not in the schedule")
            if round.repeated and not round.repeats(next(self._store.rounds(round.first_deal))):
                raise DamagedReplayError("the schedule gives it the deal of a different table")
            self._round, self._numbers = round, round.numbers
        return self._round
