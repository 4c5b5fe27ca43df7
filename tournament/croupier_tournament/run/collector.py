"""Collecting what a league's arena produces, and delivering it in batches to be stored."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TypeAlias

from croupier.match.arena import Arena, Incident
from croupier.match.loop import Match
from croupier.match.table import Progress, Table
from croupier.match.thinking_time import ThinkingTime
from croupier.replays.encoding import without_notes
from croupier_tournament.run.lineup import Lineup
from croupier_tournament.run.suspensions import Forfeits
from croupier_tournament.run.table_picker import TablePicker
from croupier_tournament.store.rows import MatchRow, UnfinishedMatch

DELIVERY_SECONDS = 0.25


class Delivery(NamedTuple):
    """Finished matches, and all else that is stored in the same transaction."""

    rows: list[MatchRow]
    incidents: list[Incident]
    thinking: dict[int, ThinkingTime]
    unfinished: list[UnfinishedMatch]
    cancelled: list[int]
    """The matches that were stopped because a suspension began or ended, and are due again."""

    def without_notes(self) -> "Delivery":
        """Return the delivery, less what bots have noted in its matches."""
        return self._replace(
            rows=[row._replace(replay=without_notes(row.replay)) for row in self.rows],
            unfinished=[row._replace(replay=without_notes(row.replay)) for row in self.unfinished],
        )


Deliver: TypeAlias = Callable[[Delivery], Forfeits]
"""Stores a delivery, and returns the forfeits that apply from now on."""


SavedSteps: TypeAlias = Callable[[int, tuple[int, ...]], Progress | None]
"""Looks up how far a match had got, given its number and its forfeited seats."""


class Collector:
    """Delivers finished matches a few times a second, and applies the suspensions that follow.

    Some bots can remember what they have seen. With `saved_steps`, the steps of a match are
    delivered before any message shows them to such a bot, and an interrupted match carries on from
    those steps.
    """

    def __init__(
        self,
        lineup: Lineup,
        arena: Arena,
        cores: int,
        forfeits: Forfeits,
        deliver: Deliver,
        saved_steps: SavedSteps | None = None,
        is_connected: Mapping[int, Callable[[], bool]] = {},
        every_seconds: float = DELIVERY_SECONDS,
    ) -> None:
        self.picker = TablePicker(arena, cores, self._prepare, is_connected)
        self._ruleset_ids = {ruleset: id for id, ruleset in lineup.rulesets.items()}
        self._arena = arena
        self._forfeits = forfeits
        self._deliver = deliver
        self._saved_steps = saved_steps
        self._every_seconds = every_seconds
        self._deliver_at = time.monotonic() + every_seconds
        self._rows: list[MatchRow] = []
        self._cancelling: set[Match] = set()
        self._cancelled: list[Match] = []
        for id in lineup.unforgetting if saved_steps else ():
            arena.timed_players[id].before_sending = self.flush

    def add(self, match: Match | None) -> None:
        """Collect a finished match. Given None, make a delivery if one is due.

        The arena passes None after the last of the matches that have just finished, so a delivery
        has the thinking time of exactly its own matches.
        """
        if match is None:
            if time.monotonic() > self._deliver_at:
                self.flush()
        elif match in self._cancelling:
            self._cancelling.remove(match)
            self._cancelled.append(match)
        else:
            self._rows.append(MatchRow.of(match, self._ruleset_ids[match.ruleset]))

    def flush(self, in_play: Iterable[Match] = ()) -> None:
        """Deliver what has been collected. If steps are saved, save those of `in_play`."""
        self._apply(self._deliver(self._take(in_play, is_last=False)))
        self._deliver_at = time.monotonic() + self._every_seconds

    def last_delivery(self) -> Delivery:
        """Return all that has not been delivered, once play has ended or been interrupted."""
        return self._take((), is_last=True)

    def _take(self, in_play: Iterable[Match], *, is_last: bool) -> Delivery:
        players, saves_steps = self._arena.timed_players, self._saved_steps is not None
        rows, cancelled, self._rows, self._cancelled = self._rows, self._cancelled, [], []
        incidents = [
            Incident(id, *failure)
            for id, player in players.items()
            for failure in player.take_incidents(unsettled=is_last)
        ]
        # A match whose steps are saved is not played again, so its decisions can count at once.
        thinking = {
            id: player.take_thinking(unfinished=saves_steps) for id, player in players.items()
        }
        unfinished = [*map(UnfinishedMatch.of, [*in_play, *cancelled])] if saves_steps else []
        return Delivery(rows, incidents, thinking, unfinished, [each.number for each in cancelled])

    def _apply(self, forfeits: Forfeits) -> None:
        """Cancel each match in play whose forfeited seats are no longer the right ones."""
        if forfeits != self._forfeits:
            self._forfeits = forfeits
            self.picker.reconsider()
            for match in self._arena.in_play:
                if match.table.forfeits != self._forfeited_seats(match.table):
                    self._cancelling.add(match)
                    match.abandon("cancelled")

    def _prepare(self, table: Table) -> Table:
        if self._forfeits.by_bot and (seats := self._forfeited_seats(table)):
            table = table._replace(forfeits=seats)
        if self._saved_steps and (progress := self._saved_steps(table.number, table.forfeits)):
            table = table._replace(progress=progress)
        return table

    def _forfeited_seats(self, table: Table) -> tuple[int, ...]:
        return self._forfeits.seats(self._ruleset_ids[table.ruleset], table.number, table.bots)
