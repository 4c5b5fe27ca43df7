"""The base class of tournament formats, and the records that a format takes and returns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

from croupier.rules.compose import options_of
from croupier.rules.result import win_shares
from croupier.rules.waits import Result


@dataclass(frozen=True)
class MatchResult:
    """What a format is told of one match. Each sequence has an item for each side of the table."""

    match: int
    """The match's number."""
    bots: Sequence[str]
    """The names of the bots, in the order in which the format seated them."""
    places: Sequence[int]
    """Each bot's place among the sides, where a fault comes last. Empty if the match is void."""
    scores: Sequence[float]
    """Each bot's score, where a fault scores the lowest. They are 0 if there are no scores."""

    @property
    def wins(self) -> Sequence[float]:
        """Each bot's share of the win. A tie is split, and a void match gives nobody anything."""
        return win_shares(Result(self.places)) or [0.0] * len(self.bots)


Results: TypeAlias = Sequence[Sequence[MatchResult]]
"""The results of each round so far, in the order of the tables that the format named."""


@dataclass(frozen=True, kw_only=True)
class Series:
    """The matches that some bots play against each other in one stage of a bracket.

    A series of one bot is a bye.
    """

    stage: int
    """Its column in the bracket, counting from 1."""
    name: str
    """What people call it, such as `Semi-final`."""
    bots: Sequence[str]
    best_of: int = 1
    results: Sequence[MatchResult] = ()
    """Its matches so far."""
    winners: Sequence[str] = ()
    """The bots that go through, best first, or all of them in a draw. Empty until it is over."""
    note: str = ""
    """A sentence for the audience, such as how a tie was broken."""


class Format(ABC):
    """The base class of a tournament format, which decides who plays whom and ranks the field.

    The host asks `next_round` for some tables, plays them, and asks again, until there are none.
    A subclass sets `name`, and may declare settings with `option`. A plugin returns it from
    `register_formats`. Its docstring is shown to people, so it should say how ties are broken.

    A format must keep no state and use no randomness. A league is resumed and verified by asking a
    new instance the same questions, and the answers must be the same.

    >>> from croupier import Format
    >>> class WinnerStaysOn(Format):
    ...     '''The winner of each match plays the next bot. The last winner is first.'''
    ...
    ...     name = "winner-stays-on"
    ...
    ...     def holder(self, results):
    ...         if not results:
    ...             return self.field[0]
    ...         [last] = results[-1]
    ...         return last.bots[1 if last.wins[1] == 1 else 0]
    ...
    ...     def next_round(self, results):
    ...         waiting = self.field[len(results) + 1 :]
    ...         return [(self.holder(results), waiting[0])] if waiting else None
    ...
    ...     def rank(self, results):
    ...         return {bot: bot == self.holder(results) for bot in self.field}
    >>> WinnerStaysOn(["ada", "bo", "cy"]).next_round([])
    [('ada', 'bo')]
    """

    name: ClassVar[str]
    """The name that users type, such as `knockout`."""

    def __init__(
        self, field: Sequence[str], sides: int = 2, rank_by: str = "wins", **options: Any
    ) -> None:
        """Set up the format for one ruleset. `options` replace the defaults of its options."""
        self.field = tuple(field)
        """The names of the bots, from the first seed to the last."""
        self.sides = sides
        """How many bots a table needs. One bot fills all the seats of a partnership."""
        self.rank_by = rank_by
        """What the ruleset is played for: `"wins"` or `"score"`."""
        defaults = {name: each.default for name, each in options_of(type(self)).items()}
        vars(self).update(defaults | options)

    @abstractmethod
    def next_round(self, results: Results) -> Iterable[Sequence[str]] | None:
        """Name the next round's tables, or return nothing to end the league.

        A table lists `sides` different bots, in the order of their seats, and is played once with
        new dice. A bot may have many tables in a round, or none. `results` has a list for each
        earlier round, with a MatchResult for each of its tables.
        """

    @abstractmethod
    def rank(self, results: Results) -> Mapping[str, Any]:
        """Return a merit for each bot in the field. The greatest is first, and ties share a rank.

        Use tuples to break ties. This is called after every round, for the live standings.
        """

    def series(self, results: Results) -> Iterable[Series]:
        """List the series so far, stage by stage, for the pages to draw and to present."""
        return ()

    def objection(self) -> str | None:
        """Return the reason why this field and these options cannot be played, or None."""
        return None
