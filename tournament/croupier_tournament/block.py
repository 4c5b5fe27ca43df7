"""Playing one stretch of the schedule. This knows no database."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass

from croupier.arena import Arena, open_arena
from croupier.bots.entrant import Entrant, Output
from croupier.dice import Secret
from croupier.fault import Cause
from croupier.logs import get_logger
from croupier.match import Match, Table
from croupier.ruleset import Ruleset
from croupier.terms import Terms
from croupier_tournament.fixtures import Fixtures
from croupier_tournament.rows import Row
from croupier_tournament.suspension import Streaks

BLOCK_MATCHES = 20_000
_DELIVERY_SECONDS = 0.25
_VOIDS_TO_LOG = 10


@dataclass(frozen=True)
class Block:
    """Tables that are played with one launch of each bot."""

    fixtures: list[Fixtures]
    rulesets: Mapping[int, Ruleset]
    bots: Mapping[int, Entrant]
    secret: Secret
    terms: Terms

    def tables(self) -> Iterator[Table]:
        """Yield the tables in order."""
        for ruleset, *columns in self.fixtures:
            for number, deal, bots in zip(*(each.tolist() for each in columns), strict=True):
                yield Table(number, deal, self.rulesets[ruleset], tuple(bots))


def first_block(unplayed: Iterable[Fixtures]) -> list[Fixtures]:
    """Take as many tables as make a block."""
    taken, room = [], BLOCK_MATCHES
    for ruleset, numbers, deals, tables in unplayed:
        if len(numbers):
            taken.append(Fixtures(ruleset, numbers[:room], deals[:room], tables[:room]))
        if (room := room - len(numbers)) <= 0:
            break
    return taken


async def play_block(
    block: Block, streaks: Streaks, deliver: Callable[[list[Row]], None], output: Output
) -> Arena:
    """Deliver finished matches in order, a few times a second, and suspend bots as they earn it."""
    ids = {ruleset: id for id, ruleset in block.rulesets.items()}
    rows: list[Row] = []
    deliver_at, voids = 0.0, 0
    async with (
        open_arena(block.bots, block.secret, block.terms, output) as arena,
        aclosing(arena.play(block.tables())) as matches,
    ):
        for id, bot in streaks.suspended:
            arena.suspend(bot, block.rulesets[id])
        try:
            async for match in matches:
                id = ids[match.ruleset]
                rows.append(Row.of(match, id))
                if not match.void:
                    _log_faults(match, block.bots)
                    for bot in streaks.note(id, match.table.bots, match.faults):
                        log = get_logger().bind(bot=block.bots[bot].name, match=match.number)
                        log.warning("suspended for faults in a row", ruleset=str(match.ruleset))
                        arena.suspend(bot, match.ruleset)
                elif (voids := voids + 1) <= _VOIDS_TO_LOG:
                    get_logger().warning("match void", match=match.number, error=match.void)
                if time.monotonic() > deliver_at:
                    due, rows = rows, []
                    deliver(due)
                    deliver_at = time.monotonic() + _DELIVERY_SECONDS
        finally:
            deliver(rows)
    return arena


def _log_faults(match: Match, bots: Mapping[int, Entrant]) -> None:
    for seat, step, cause, detail in match.faults.values():
        if cause is not Cause.SUSPENSION:
            log = get_logger().bind(match=match.number, bot=bots[match.table.bots[seat]].name)
            log.warning("fault", cause=cause.value, detail=detail, step=step)
