"""The parts from which a game is drawn in a browser.

A picture is a function from a Scene to a list of parts. A part with a `seat` is drawn at that
seat's place, and any other in the middle of the table.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from croupier.rules.action import Action
    from croupier.rules.ruleset import RulesetInfo


@dataclass(frozen=True)
class Scene:
    """All that a picture is given, so it cannot show what the seat may not know."""

    view: Any
    """As a Python bot gets it."""
    extras: Mapping[str, Any]
    """What house rules add to the view."""
    ruleset: RulesetInfo
    seat: int | None
    """Whose view it is. None is a spectator."""
    names: Sequence[str]
    """By seat."""
    legal: Sequence[Action] = ()
    """What the seat may play, if a person is sitting there and has to choose."""


@dataclass(frozen=True)
class Part:
    """Something to draw. A bare Part is a line of text."""

    label: str
    _: KW_ONLY
    seat: int | None = None


@dataclass(frozen=True)
class Dice(Part):
    """A row of dice in the open. Those that show a `marked` face stand out."""

    faces: Sequence[int]
    _: KW_ONLY
    hidden: int = 0
    """How many more dice there are, whose faces are unknown or not yet rolled."""
    marked: Collection[int] = ()
    sides: int = 6
    """Dice with more than six sides show numerals in place of pips."""


@dataclass(frozen=True)
class Cup(Dice):
    """Dice that not everyone can see.

    To show everything, the viewer takes each cup from the seat that has the fewest of it `hidden`.
    So give a cup the same label and seat in every view.
    """


@dataclass(frozen=True)
class Track(Part):
    """A line of stops, with a marker on the last one `reached`. 0 is before the first."""

    stops: Sequence[int | str]
    reached: int


@dataclass(frozen=True)
class Tally(Part):
    """A number. With `out_of`, a seat's fills a row of boxes or, past a dozen, a bar."""

    value: float
    _: KW_ONLY
    out_of: int | None = None
    spent: int = 0
    """How many boxes are crossed out, besides those that `value` fills."""
    face: int | None = None
    """The face of the die that is being counted."""


@dataclass(frozen=True)
class Button(Part):
    """How a legal action is offered to a person. One that has no Button is offered by its label."""

    action: str
    _: KW_ONLY
    faces: Sequence[int] = ()
    """Dice to draw after the label."""
    sides: int = 6
    under: Sequence[str] = ()
    """The tabs that lead to it, outermost first, such as `["Pair", "fours"]`."""


Picture: TypeAlias = Callable[[Scene], Iterable[Part]]
