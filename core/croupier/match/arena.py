"""Playing many matches at once, so that the turns waiting on one bot can travel together."""

import asyncio
import time
from collections import OrderedDict, deque
from collections.abc import AsyncGenerator, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from croupier.engine.dice import Secret, deal_for
from croupier.engine.faults import Cause
from croupier.match.loop import Match
from croupier.match.player import Player, TimedPlayer
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.thinking_time import ThinkingTime
from croupier.rules.ruleset import Ruleset

# Matches that share a bot slow each other down, and one that is interrupted is played again. So
# the number in play grows only while they finish briskly.
_FEWEST_IN_PLAY, MOST_IN_PLAY, _BRISK_SECONDS = 4, 1024, 2.0
_BREATH_SECONDS, _IDLE_SECONDS = 0.02, 0.1


class Incident(NamedTuple):
    """A bot's crash, timeout or disconnection for which no match could be blamed."""

    bot: int
    cause: Cause
    detail: str


class Arena:
    """Plays tables with one set of players."""

    def __init__(
        self,
        players: Mapping[int, Player],
        secret: Secret,
        settings: MatchSettings,
        most_in_play: int,
    ) -> None:
        self.timed_players = {id: p for id, p in players.items() if isinstance(p, TimedPlayer)}
        """The players whose incidents and thinking time are reported."""
        self._players = players
        self._secret = secret
        self._settings = settings
        self._suspended: set[tuple[Ruleset, int]] = set()
        self._unyielded: OrderedDict[int, Match] = OrderedDict()
        self._in_play: dict[Match, float] = {}
        self._most_in_play = most_in_play
        self._room = min(_FEWEST_IN_PLAY, most_in_play)
        self._answered: deque[Match] = deque()
        self._has_answers = asyncio.Event()

    @property
    def incidents(self) -> list[Incident]:
        """The failures so far for which no match was blamed."""
        return [
            Incident(id, *failure)
            for id, player in self.timed_players.items()
            for failure in player.incidents
        ]

    @property
    def thinking(self) -> dict[int, ThinkingTime]:
        """The time taken so far by each bot that is on the clock."""
        return {id: player.thinking for id, player in self.timed_players.items()}

    @property
    def in_play(self) -> int:
        """How many matches are waiting for an answer."""
        return len(self._in_play)

    async def play(self, tables: Iterable[Table]) -> AsyncGenerator[Match, None]:
        """Yield each table's finished match, in the order of the tables."""
        unyielded, breathe_at = self._unyielded, 0.0
        for table in tables:
            match = self._begin(table)
            if match.over and not unyielded:
                yield match
                continue
            unyielded[table.number] = match
            if time.monotonic() > breathe_at:
                await asyncio.sleep(0)  # A long run of in-process matches must not starve streams.
                self._advance_answered()
                breathe_at = time.monotonic() + _BREATH_SECONDS
            while len(self._in_play) >= self._room:
                await self._hear_answers()
            while unyielded and next(iter(unyielded.values())).over:
                yield unyielded.popitem(last=False)[1]
        while unyielded:
            while not next(iter(unyielded.values())).over:
                await self._hear_answers()
            yield unyielded.popitem(last=False)[1]

    async def play_as_ready(
        self, tables: Iterable[Table | None]
    ) -> AsyncGenerator[Match | None, None]:
        """Yield matches as they finish, so that one that waits holds up no other.

        Among the tables, None means that no more can begin just now. It is yielded back.
        """
        breathe_at, remaining = 0.0, iter(tables)
        while (table := next(remaining, False)) is not False or self._unyielded:
            if isinstance(table, Table):
                self._unyielded[table.number] = self._begin(table)
                if time.monotonic() < breathe_at:
                    continue
                await asyncio.sleep(0)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_SECONDS):
                        await self._has_answers.wait()
            self._advance_answered()
            for number in [number for number, match in self._unyielded.items() if match.over]:
                if self._unyielded[number].over:  # A suspension may have dealt it afresh.
                    yield self._unyielded.pop(number)
            yield None
            breathe_at = time.monotonic() + _BREATH_SECONDS

    def suspend(self, bot: int, ruleset: Ruleset) -> None:
        """Have a bot forfeit all of its matches of a ruleset that have not been yielded.

        Any that have begun are called off and dealt afresh. So the results do not depend on how far
        ahead the arena was, and nobody plays with dice that they have seen.
        """
        self._suspended.add((ruleset, bot))
        for number, match in list(self._unyielded.items()):
            if match.ruleset is ruleset and bot in match.table.bots:
                if not match.over:
                    match.abandon("called off")
                    self._advance_answered()
                self._unyielded[number] = self._begin(match.table)

    def _begin(self, table: Table) -> Match:
        players: list[Player | None] = [*map(self._players.__getitem__, table.bots)]
        if self._suspended:
            for seat, bot in enumerate(table.bots):
                if (table.ruleset, bot) in self._suspended:
                    players[seat] = None
            table = table._replace(deal=deal_for(table.deal, forfeits=players.count(None)))
        match = Match(table, players, self._secret, self._settings, self._wake)
        match.advance()
        if not match.over:
            self._in_play[match] = time.monotonic()
        return match

    def _wake(self, match: Match) -> None:
        self._answered.append(match)
        self._has_answers.set()

    async def _hear_answers(self) -> None:
        await self._has_answers.wait()
        self._advance_answered()

    def _advance_answered(self) -> None:
        self._has_answers.clear()
        while self._answered:
            if (match := self._answered.popleft()).over:
                continue
            match.advance()
            if match.over:
                brisk = time.monotonic() - self._in_play.pop(match) < _BRISK_SECONDS
                room = self._room + (1 if brisk else -1)
                self._room = min(max(room, _FEWEST_IN_PLAY), self._most_in_play)
