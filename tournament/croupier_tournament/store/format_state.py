"""What a format has decided so far. It is stored so that no reader needs the format's code."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self


@dataclass(frozen=True)
class StoredSeries:
    """A Series. Each bot is given by its index in the seeding, and each match by its number."""

    stage: int
    name: str
    bots: list[int]
    best_of: int
    matches: list[int]
    wins: list[float]
    scores: list[float]
    """Each bot's total score."""
    winners: list[int]
    note: str

    def __post_init__(self) -> None:
        is_whole = 0 < len(set(self.bots)) == len(self.bots) == len(self.wins) == len(self.scores)
        if not is_whole or not set(self.winners) <= set(self.bots):
            raise ValueError("a series needs different bots, and its winners must be among them")
        if not (0 < self.stage < 2**31 and 0 < self.best_of < 2**31):
            raise ValueError("the `stage` and the `best_of` of a series must be 1 or more")


@dataclass(frozen=True)
class FormatState:
    """One ruleset's format and field, and the format's answers about the last finished round."""

    format: str
    description: str
    options: dict[str, Any]
    bots: list[int]
    """The bots' ids, from the first seed to the last. The other lists are in this order."""
    ratings: list[float | None]
    """Each bot's rating in the qualifier, if it has one."""
    ranks: list[int]
    series: list[StoredSeries] = field(default_factory=list)
    is_over: bool = False

    def __post_init__(self) -> None:
        seeds = set(range(len(set(self.bots))))
        is_whole = len(seeds) == len(self.bots) == len(self.ratings) == len(self.ranks)
        if not is_whole or not all(seeds.issuperset(each.bots) for each in self.series):
            raise ValueError("a format's ranks or series do not fit its field")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read the stored JSON. Raise ValueError if it is damaged."""
        from pydantic import TypeAdapter  # It is slow to import, and most leagues have no state.

        return TypeAdapter(cls).validate_json(text, strict=True)

    def renumbered(self, ids: Mapping[int, int]) -> Self:
        """Return the same state with other numbers for the bots."""
        return replace(self, bots=[ids[bot] for bot in self.bots])
