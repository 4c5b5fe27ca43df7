"""Playing one stretch of the schedule. This knows no database."""

import time
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import NamedTuple, TypeAlias

from croupier.bots.entrant import Entrant, OutputSink
from croupier.engine.dice import Secret
from croupier.match.arena import Arena, Incident, open_arena
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.thinking_time import ThinkingTime
from croupier.rules.ruleset import Ruleset
from croupier_tournament.run.suspension import Suspensions
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.unplayed import UnplayedTables

_DELIVERY_SECONDS = 0.25

_table = partial(tuple.__new__, Table)  # Several times faster than calling the class.

Deliver: TypeAlias = Callable[[list[MatchRow]], None]


@dataclass(frozen=True)
class Lineup:
    """All that it takes to play a league's tables, under their ids in its database."""

    secret: Secret
    rulesets: Mapping[int, Ruleset]
    bots: Mapping[int, Entrant]
    settings: MatchSettings

    def tables(self, block: Iterable[UnplayedTables]) -> Iterator[Table]:
        """Yield a block's tables in order."""
        for id, numbers, deals, tables in block:
            bots = zip(*tables.T.tolist(), strict=True)
            yield from map(
                _table, zip(numbers.tolist(), deals.tolist(), repeat(self.rulesets[id]), bots)
            )


class BotActivity(NamedTuple):
    """What is kept of bots' behaviour apart from their matches."""

    incidents: list[Incident]
    thinking: dict[int, ThinkingTime]


async def play_block(
    lineup: Lineup,
    tables: Iterable[Table],
    suspensions: Suspensions,
    deliver: Deliver,
    output: OutputSink,
    cores: int | None = None,
) -> BotActivity:
    """Play tables with one launch of each bot, and deliver their rows in order."""
    async with (
        open_arena(lineup.bots, lineup.secret, lineup.settings, output, cores) as arena,
        aclosing(arena.play(tables)) as matches,
    ):
        await score(lineup, arena, matches, suspensions, deliver)
    return BotActivity(arena.incidents, arena.thinking)


async def score(
    lineup: Lineup,
    arena: Arena,
    matches: AsyncIterable[Match | None],
    suspensions: Suspensions,
    deliver: Deliver,
) -> None:
    """Deliver finished matches a few times a second, and suspend bots as they earn it."""
    ids = {ruleset: id for id, ruleset in lineup.rulesets.items()}
    rows: list[MatchRow] = []
    deliver_at = 0.0
    for id, bot in suspensions.suspended:
        arena.suspend(bot, lineup.rulesets[id])
    try:
        async for match in matches:
            if match is not None:
                id = ids[match.ruleset]
                rows.append(MatchRow.of(match, id))
                if (match.faults or suspensions.running) and not match.void:
                    for bot in suspensions.note(id, match.table.bots, match.faults):
                        arena.suspend(bot, match.ruleset)
            if rows and time.monotonic() > deliver_at:
                due, rows = rows, []
                deliver(due)
                deliver_at = time.monotonic() + _DELIVERY_SECONDS
    finally:
        deliver(rows)
