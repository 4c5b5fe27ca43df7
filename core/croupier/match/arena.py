"""Playing many matches concurrently, so that the turns waiting for one bot can be batched."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from croupier.engine.dice import Secret, deal_for
from croupier.engine.faults import Cause
from croupier.match.loop import Match
from croupier.match.player import Player, TimedPlayer
from croupier.match.resume import ResumingPlayer
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.thinking_time import ThinkingTime

# Matches that share a bot slow each other down, and a match that is interrupted has to be played
# again. So the concurrency limit of `play` adapts: it rises by one for each match that finishes
# within _FAST_MATCH_SECONDS, and falls by one for each that does not.
_MIN_IN_PLAY, MOST_IN_PLAY, _FAST_MATCH_SECONDS = 4, 1024, 2.0
_YIELD_INTERVAL_SECONDS = 0.02  # How often control is given back to the event loop.
_IDLE_SECONDS = 0.1  # How long to wait for an answer when no table can begin.


class Incident(NamedTuple):
    """A bot's crash, timeout or disconnection for which no match could be blamed."""

    bot: int
    cause: Cause
    detail: str


class Arena:
    """Plays tables concurrently on one event loop, with one set of players.

    A match runs until a player returns `LATER`. The arena then begins or advances other matches,
    and resumes that one when its answer arrives.
    """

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
        self._in_play: dict[Match, float] = {}  # When each unfinished match began.
        self._most_in_play = most_in_play
        self._concurrency_limit = min(_MIN_IN_PLAY, most_in_play)
        self._answered: deque[Match] = deque()
        self._has_answers = asyncio.Event()
        self._is_stopped = False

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
        """The thinking time so far of each launched or remote bot, by id."""
        return {id: player.thinking for id, player in self.timed_players.items()}

    @property
    def in_play(self) -> Collection[Match]:
        """The matches that are waiting for an answer."""
        return self._in_play.keys()

    async def play(self, tables: Iterable[Table], on_match: Callable[[Match], None]) -> None:
        """Pass each table's finished match to `on_match`, in the order of the tables."""
        pending: deque[Match] = deque()  # Begun, and not yet passed on.
        next_yield_at = 0.0
        for table in tables:
            match = self._begin(table)
            if match.over and not pending:
                on_match(match)
            else:
                pending.append(match)
                if time.monotonic() > next_yield_at:
                    # A long run of in-process matches must not starve the gRPC streams.
                    await asyncio.sleep(0)
                    self._advance_answered()
                    next_yield_at = time.monotonic() + _YIELD_INTERVAL_SECONDS
                while self._is_full():
                    await self._wait_for_answers()
                while pending and not self._is_stopped and pending[0].over:
                    on_match(pending.popleft())
            if self._is_stopped:
                return
        while pending and not self._is_stopped:
            while not pending[0].over:
                await self._wait_for_answers()
            on_match(pending.popleft())

    async def play_as_ready(
        self, tables: Iterable[Table | None], on_progress: Callable[[Match | None], None]
    ) -> None:
        """Pass on matches in the order in which they finish, so that a slow one delays no other.

        Every table begins at once, so the caller limits how many are in play: among `tables`, None
        means that no table can begin just now. A finished match is passed on before any player can
        send its outcome. `on_progress` is also called with None after each poll for answers, so
        that it runs even when no match has finished.
        """
        next_yield_at, remaining = 0.0, iter(tables)
        while (table := next(remaining, False)) is not False or self._in_play:
            if isinstance(table, Table):
                if (match := self._begin(table)).over:
                    on_progress(match)
                if time.monotonic() < next_yield_at and not self._is_stopped:
                    continue
                await asyncio.sleep(0)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_IDLE_SECONDS):
                        await self._has_answers.wait()
            for finished in [*self._advance_answered(), None]:
                if not self._is_stopped:
                    on_progress(finished)
            if self._is_stopped:
                return
            next_yield_at = time.monotonic() + _YIELD_INTERVAL_SECONDS

    def stop(self) -> None:
        """End play once the callback that calls this returns. Unfinished matches are dropped."""
        self._is_stopped = True

    def _is_full(self) -> bool:
        """Tell whether the limit is reached, and no bot could think about more matches at once."""
        in_play = len(self._in_play)
        return in_play >= self._most_in_play or (
            in_play >= self._concurrency_limit
            and all(in_play >= player.concurrency for player in self.timed_players.values())
        )

    def _begin(self, table: Table) -> Match:
        players: list[Player | None] = [*map(self._players.__getitem__, table.bots)]
        if table.progress:
            players = [ResumingPlayer(self._players[bot], table.progress) for bot in table.bots]
        if table.forfeits:
            players = [None if seat in table.forfeits else p for seat, p in enumerate(players)]
            # The other bots may have seen this deal before the suspension was known.
            table = table._replace(deal=deal_for(table.deal, len(table.forfeits)))
        match = Match(table, players, self._secret, self._settings, self._wake)
        match.advance()
        if not match.over:
            self._in_play[match] = time.monotonic()
        return match

    def _wake(self, match: Match) -> None:
        if not self._answered:
            self._has_answers.set()
        self._answered.append(match)

    async def _wait_for_answers(self) -> None:
        await self._has_answers.wait()
        self._advance_answered()

    def _advance_answered(self) -> list[Match]:
        """Advance each match that has an answer, and return those that have now finished."""
        self._has_answers.clear()
        finished: list[Match] = []
        while self._answered:
            if (match := self._answered.popleft()).over:
                continue
            match.advance()
            if match.over:
                finished.append(match)
                is_fast = time.monotonic() - self._in_play.pop(match) < _FAST_MATCH_SECONDS
                limit = self._concurrency_limit + (1 if is_fast else -1)
                self._concurrency_limit = min(max(limit, _MIN_IN_PLAY), self._most_in_play)
        return finished
