"""The lineup, which is everything needed to play a league's tables."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat

from croupier.bots.entrant import Entrant, LaunchedBot, remembers_deals
from croupier.engine.dice import Secret
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.rules.ruleset import Ruleset
from croupier_tournament.store.backlog import UnplayedTables


def processes_a_bot(rulesets: Iterable[Ruleset]) -> int:
    """Count the seats of the largest side, as a launched bot has a process for each."""
    return max((len(seats) for ruleset in rulesets for seats in ruleset.sides), default=1)


@dataclass(frozen=True)
class Lineup:
    """A league's secret, settings, rulesets and bots. The last two are keyed by database id."""

    secret: Secret
    rulesets: Mapping[int, Ruleset]
    bots: Mapping[int, Entrant]
    settings: MatchSettings

    @property
    def launched(self) -> list[int]:
        """The ids of the launched bots."""
        return [id for id, bot in self.bots.items() if isinstance(bot, LaunchedBot)]

    @property
    def unforgetting(self) -> list[int]:
        """The ids of the bots that can remember a deal, because they are remote or networked."""
        return [id for id, bot in self.bots.items() if remembers_deals(bot)]

    @property
    def processes_a_bot(self) -> int:
        """How many processes a launched bot may need."""
        return processes_a_bot(self.rulesets.values())

    def tables(self, unplayed: UnplayedTables) -> Iterator[Table]:
        """Make a Table of each of these, in order."""
        id, numbers, deals, tables = unplayed
        bots = zip(*self.rulesets[id].by_seat(tables.T.tolist()), strict=True)
        return map(Table, numbers.tolist(), deals.tolist(), repeat(self.rulesets[id]), bots)
