"""Playing one block of the schedule. Nothing here uses the database, so workers can run it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import NamedTuple, TypeAlias

from croupier.bots.entrant import Entrant, OutputSink
from croupier.engine.dice import Secret
from croupier.match.arena import Arena, Incident
from croupier.match.loop import Match
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.thinking_time import ThinkingTime
from croupier.rules.ruleset import Ruleset
from croupier.runner.match_runner import MatchRunner
from croupier_tournament.run.suspension import Suspensions
from croupier_tournament.store.rows import MatchRow
from croupier_tournament.store.unplayed import UnplayedTables

_DELIVERY_SECONDS = 0.25

_make_table = partial(tuple.__new__, Table)  # Several times faster than calling the class.

Deliver: TypeAlias = Callable[[list[MatchRow]], None]


@dataclass(frozen=True)
class Lineup:
    """Everything needed to play a league's tables. Rulesets and bots are keyed by database id."""

    secret: Secret
    rulesets: Mapping[int, Ruleset]
    bots: Mapping[int, Entrant]
    settings: MatchSettings

    def tables(self, block: Iterable[UnplayedTables]) -> Iterator[Table]:
        """Yield a block's tables in order."""
        for id, numbers, deals, tables in block:
            bots = zip(*tables.T.tolist(), strict=True)
            yield from map(
                _make_table, zip(numbers.tolist(), deals.tolist(), repeat(self.rulesets[id]), bots)
            )


class BotActivity(NamedTuple):
    """What is recorded about bots apart from their matches: incidents and thinking time."""

    incidents: list[Incident]
    thinking: dict[int, ThinkingTime]


def play_block(
    lineup: Lineup,
    tables: Iterable[Table],
    suspensions: Suspensions,
    deliver: Deliver,
    output: OutputSink,
    cores: int | None = None,
) -> BotActivity:
    """Play tables with one launch of each bot, and deliver their rows in order."""
    runner = MatchRunner(lineup.bots, lineup.secret, lineup.settings, output, cores=cores)
    with closing(ResultCollector(lineup, runner.arena, suspensions, deliver)) as collector:
        runner.play(tables, collector.add)
    return BotActivity(runner.arena.incidents, runner.arena.thinking)


class ResultCollector:
    """Turns finished matches into rows, delivers them in batches, and applies suspensions."""

    def __init__(
        self, lineup: Lineup, arena: Arena, suspensions: Suspensions, deliver: Deliver
    ) -> None:
        self._ruleset_ids = {ruleset: id for id, ruleset in lineup.rulesets.items()}
        self._arena = arena
        self._suspensions = suspensions
        self._deliver = deliver
        self._rows: list[MatchRow] = []
        self._deliver_at = 0.0
        for id, bot in suspensions.suspended:
            arena.suspend(bot, lineup.rulesets[id])

    def add(self, match: Match | None) -> None:
        """Collect a finished match, if one is given, and deliver the batch of rows if it is due."""
        if match is not None:
            id = self._ruleset_ids[match.ruleset]
            self._rows.append(MatchRow.of(match, id))
            if (match.faults or self._suspensions.streaks.lengths) and not match.void:
                for bot in self._suspensions.note(id, match.table.bots, match.faults):
                    self._arena.suspend(bot, match.ruleset)
        if time.monotonic() > self._deliver_at and self._rows:
            due, self._rows = self._rows, []
            self._deliver(due)
            self._deliver_at = time.monotonic() + _DELIVERY_SECONDS

    def close(self) -> None:
        """Deliver the remaining rows."""
        self._deliver(self._rows)
