"""The parts from which a game is drawn in a browser.

A picture is a function from a Scene to a list of parts, which a plugin returns from
`register_pictures`. A part with a `seat` is drawn at that seat's place, and any other part in the
middle. This is a picture of Pig:

    def picture(scene):
        yield Dice("Last roll", scene.view.last_roll, marked=[1])
        for seat, bank in enumerate(scene.view.banks):
            yield Tally("Bank", bank, seat=seat, out_of=scene.view.goal)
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
    """The argument of a picture function: one position, as one seat or a spectator sees it.

    A picture is given nothing else, so it cannot show anything that is hidden from the seat.
    """

    view: Any
    """The game's view, in the form that a Python bot gets as `turn.view`."""
    extras: Mapping[str, Any]
    """What house rules add to the view. Any that the picture never reads are drawn for it."""
    ruleset: RulesetInfo
    seat: int | None
    """The seat whose view this is, or None for a spectator."""
    names: Sequence[str]
    """The name of the bot or person in each seat."""
    legal: Sequence[Action] = ()
    """The legal actions, if a person is in this seat and has to choose now. Otherwise empty."""


@dataclass(frozen=True)
class Part:
    """The base class of everything that a picture draws. A plain Part is a line of text.

    `label` is the text, or a subclass's caption. A part with a `seat` is drawn at that seat's
    place, and any other part in the middle.
    """

    label: str
    _: KW_ONLY
    seat: int | None = None


@dataclass(frozen=True)
class Text(Part):
    """Lines of text in a fixed-width font, such as a board that is made of letters."""


@dataclass(frozen=True)
class Dice(Part):
    """A row of dice in the open, such as `Dice("Last roll", [5, 1], marked=[1])`."""

    faces: Sequence[int]
    _: KW_ONLY
    hidden: int = 0
    """How many more dice there are, whose faces are unknown or not yet rolled."""
    marked: Collection[int] = ()
    """The faces to highlight. Every die that shows one of them stands out."""
    sides: int = 6
    """Dice with more than six sides show numerals in place of pips."""


@dataclass(frozen=True)
class Cup(Dice):
    """Dice that only some seats can see, drawn beside a cup.

    The owner's picture might have `Cup("Cup", [6, 2], seat=0)`, and everyone else's
    `Cup("Cup", [], seat=0, hidden=2)`.

    To show a match with nothing hidden, the replay viewer compares the seats' pictures, and takes
    the version of each cup that has the fewest `hidden` dice. It matches cups by label and seat, so
    keep those the same in every view.
    """


@dataclass(frozen=True)
class Cards(Part):
    """A row of cards, such as `Cards("Hand", ["Qs", "Th"], seat=0, playable=True)`.

    A rank (`2` to `9`, `T` or `10`, `J`, `Q`, `K` or `A`) followed by a suit (`c`, `d`, `h` or `s`)
    is drawn as that playing card, and any other name is written on its card. The replay viewer
    takes the version with the fewest `hidden` cards, as it does for a Cup.
    """

    cards: Sequence[str]
    _: KW_ONLY
    hidden: int = 0
    """How many more cards there are, face down."""
    marked: Collection[str] = ()
    """The cards to highlight."""
    playable: bool = False
    """Whether a person picks from these cards to play any action whose arguments are among them."""


@dataclass(frozen=True)
class Grid(Part):
    """A board of square cells, such as `Grid("", [[0, None], [None, 1]])`.

    `rows` lists the cells from the top left. A seat's number is drawn as that seat's piece, a
    string as itself, and None as an empty cell.
    """

    rows: Sequence[Sequence[int | str | None]]
    _: KW_ONLY
    actions: Sequence[Sequence[str | None]] = ()
    """The action that a click on each cell plays if it is legal, in the same layout as `rows`."""
    marked: Collection[tuple[int, int]] = ()
    """The cells to highlight, each as its row and column, counting from 0."""


@dataclass(frozen=True)
class Track(Part):
    """A row of labelled stops with a marker on one, such as `Track("Climb", [1, 2, 3], 2)`."""

    stops: Sequence[int | str]
    reached: int
    """How many stops have been reached. The marker is on the last of them, if any."""


@dataclass(frozen=True)
class Tally(Part):
    """A labelled number, such as `Tally("Lives", 2, seat=0, out_of=3)`."""

    value: float
    _: KW_ONLY
    out_of: int | None = None
    """The maximum. A seat's tally is then a row of boxes, or a bar if this is over 12."""
    spent: int = 0
    """How many boxes are crossed out, besides those that `value` fills."""
    face: int | None = None
    """A die face to draw beside the number, for a count such as "three fours"."""


@dataclass(frozen=True)
class Button(Part):
    """The button that offers an action to a person, such as `Button("Bank it", "hold")`.

    A legal action that has no Button gets a plain one with the action's label.
    """

    action: str
    """The action that the button plays, or its label."""
    _: KW_ONLY
    faces: Sequence[int] = ()
    """Dice to draw after the label."""
    sides: int = 6
    under: Sequence[str] = ()
    """The nested tabs that hold the button, outermost first, such as `["Pair", "fours"]`."""


Picture: TypeAlias = Callable[[Scene], Iterable[Part]]
"""A function that draws one position of a game: it takes a Scene and returns or yields parts."""
