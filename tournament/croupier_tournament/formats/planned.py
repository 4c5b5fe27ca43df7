"""The round robin and the gauntlet, whose tables do not depend on any result."""

from __future__ import annotations

from collections import defaultdict
from itertools import chain
from statistics import fmean
from typing import TYPE_CHECKING

from croupier import Format, option
from croupier.plugins.formats import Results
from croupier.text import counted

if TYPE_CHECKING:
    from croupier_tournament.schedule.scheduler import Scheduler


class PlannedFormat(Format):
    """A format that can name all of its rounds before any is played.

    The host takes them all at once from `scheduler`, so no round waits for the one before it, and
    bots may join or change later. It ranks the field by ratings, which refine the order of `rank`.
    """

    meetings = option(100, "How often each pair of bots shares a table.", minimum=1)
    repeat_deals = option(False, "Whether each deal is played once from each side.")

    @property
    def staff(self) -> tuple[int, ...]:
        """The indices in `field` of the bots that all the others play, or none if all play all."""
        return ()

    def scheduler(self) -> Scheduler:
        """Return the Scheduler of this field, which numbers each bot by its index in `field`."""
        from croupier_tournament.schedule.scheduler import Scheduler  # NumPy is slow to import.

        return Scheduler(len(self.field), self.sides, self.meetings, self.staff, self.repeat_deals)

    def next_round(self, results: Results) -> list[list[str]]:
        upcoming = self.scheduler().extend([])[len(results) :]
        return [[self.field[bot] for bot in table] for table in chain(*upcoming[:1])]

    def rank(self, results: Results) -> dict[str, float]:
        gains = defaultdict(list)
        for result in chain(*results):
            values = result.scores if self.rank_by == "score" else result.wins
            for bot, value in zip(result.bots, values, strict=True) if result.places else ():
                gains[bot].append(value)
        return {bot: fmean(gains[bot] or [float("-inf")]) for bot in self.field}


class RoundRobin(PlannedFormat):
    """Every bot meets every other bot equally often."""

    name = "round-robin"


class Gauntlet(PlannedFormat):
    """Every bot meets only the bots in `against`, so that no result depends on a classmate."""

    name = "gauntlet"

    against: list[str] = option([], "The names of the bots that all the others play.")

    @property
    def staff(self) -> tuple[int, ...]:
        return tuple(at for at, name in enumerate(self.field) if name in self.against)

    def objection(self) -> str | None:
        if len(self.staff) < self.sides - 1:
            return (
                f"it needs {counted(self.sides - 1, 'bot')} of `against` at each table, and"
                f" {len(self.staff)} can play it; add some, such as the same bot under other names"
            )
        if len(self.staff) == len(self.field) and self.sides > 1:
            return "every bot that can play it is in `against`; add one that is not"
        return None
