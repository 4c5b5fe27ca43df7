"""Playing many matches at once, so that the turns waiting on one bot can travel together."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import NamedTuple

from croupier.bots.entrant import Entrant, Launched, Output, Remote, Trusted
from croupier.bots.local import LocalPlayer
from croupier.dice import Secret, deal_for
from croupier.fault import Cause
from croupier.match import Match, Player, Table
from croupier.ruleset import Ruleset
from croupier.terms import Terms
from croupier.thinking import Thinking

# Matches that share a bot slow each other down, and one that is interrupted is played again. So
# the number in play grows only while they finish briskly.
_FEWEST_IN_PLAY, _MOST_IN_PLAY, _BRISK_SECONDS = 4, 1024, 2.0
_BREATH_SECONDS = 0.02


class Incident(NamedTuple):
    """A bot's crash, timeout or disconnection for which no match could be blamed."""

    bot: int
    cause: Cause
    detail: str


class Arena:
    """Plays tables with one set of players."""

    def __init__(self, players: Mapping[int, Player], secret: Secret, terms: Terms) -> None:
        self.incidents: list[Incident] = []
        self.thinking: dict[int, Thinking] = {}
        self._players = players
        self._secret = secret
        self._terms = terms
        self._suspended: set[tuple[Ruleset, int]] = set()
        self._begun: deque[Match] = deque()
        self._in_play: dict[Match, float] = {}
        self._room = _FEWEST_IN_PLAY
        self._answered: deque[Match] = deque()
        self._has_answers = asyncio.Event()

    async def play(self, tables: Iterable[Table]) -> AsyncGenerator[Match, None]:
        """Yield each table's finished match, in the order of the tables."""
        breathe_at = 0.0
        for table in tables:
            self._begun.append(self._begin(table))
            if self._in_play and time.monotonic() > breathe_at:
                await asyncio.sleep(0)  # A long run of in-process matches must not starve streams.
                self._advance_answered()
                breathe_at = time.monotonic() + _BREATH_SECONDS
            while len(self._in_play) >= self._room:
                await self._has_answers.wait()
                self._advance_answered()
            while self._begun and self._begun[0].over:
                yield self._begun.popleft()
        while self._begun:
            while not self._begun[0].over:
                await self._has_answers.wait()
                self._advance_answered()
            yield self._begun.popleft()

    def suspend(self, bot: int, ruleset: Ruleset) -> None:
        """Have a bot forfeit all of its matches of a ruleset that have not been yielded.

        Any that have begun are called off and dealt afresh. So the results do not depend on how far
        ahead the arena was, and nobody plays with dice that they have seen.
        """
        self._suspended.add((ruleset, bot))
        begun, self._begun = self._begun, deque()
        for match in begun:
            if match.ruleset is ruleset and bot in match.table.bots:
                if not match.over:
                    match.abandon("called off")
                    self._advance_answered()
                match = self._begin(match.table)
            self._begun.append(match)

    def _begin(self, table: Table) -> Match:
        players: list[Player | None] = [self._players[bot] for bot in table.bots]
        if self._suspended:
            for seat, bot in enumerate(table.bots):
                if (table.ruleset, bot) in self._suspended:
                    players[seat] = None
            table = table._replace(deal=deal_for(table.deal, forfeits=players.count(None)))
        match = Match(table, players, self._secret, self._terms, self._wake)
        match.advance()
        if not match.over:
            self._in_play[match] = time.monotonic()
        return match

    def _wake(self, match: Match) -> None:
        self._answered.append(match)
        self._has_answers.set()

    def _advance_answered(self) -> None:
        self._has_answers.clear()
        while self._answered:
            if (match := self._answered.popleft()).over:
                continue
            match.advance()
            if match.over:
                brisk = time.monotonic() - self._in_play.pop(match) < _BRISK_SECONDS
                room = self._room + (1 if brisk else -1)
                self._room = min(max(room, _FEWEST_IN_PLAY), _MOST_IN_PLAY)


@asynccontextmanager
async def open_arena(
    bots: Mapping[int, Entrant | Player], secret: Secret, terms: Terms, output: Output
) -> AsyncIterator[Arena]:
    """Give each bot its player, unless it is one already."""
    launched = {id: bot for id, bot in bots.items() if isinstance(bot, Launched)}
    players: dict[int, Player] = {
        id: LocalPlayer(bot) if isinstance(bot, Trusted) else bot
        for id, bot in bots.items()
        if not isinstance(bot, Launched | Remote)
    }
    async with AsyncExitStack() as stack:
        remote = {}
        if launched:
            from croupier.remote.launcher import remote_players  # gRPC is slow to import.

            remote = await stack.enter_async_context(remote_players(launched, terms, output))
        arena = Arena({**players, **remote}, secret, terms)
        arena.thinking = {id: player.thinking for id, player in remote.items()}
        yield arena
        for id, player in remote.items():
            arena.incidents += [Incident(id, lost.cause, lost.detail) for lost in player.unblamed]
