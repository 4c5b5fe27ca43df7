"""Tables, which are scheduled matches with their seating, and the rotation of seats."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from croupier.engine.faults import Fault
from croupier.rules.ruleset import Ruleset, RulesetInfo


class Progress(NamedTuple):
    """How far a match had got when it was interrupted."""

    steps: list[int]
    """Packed as `Replay.steps` in game.proto describes."""
    faults: Sequence[Fault]
    notes: Mapping[int, str] = {}


class Table(NamedTuple):
    """A scheduled match: its number, its deal, its ruleset and who sits where."""

    number: int
    deal: int
    ruleset: Ruleset
    bots: tuple[int, ...]
    """Each seat's bot, by id."""
    forfeits: tuple[int, ...] = ()
    """The seats whose bots are suspended, and which stand-ins play from the start."""
    progress: Progress | None = None
    """Where to carry on from, if the match has been begun before."""


def rotate_seats(bots: tuple[int, ...], places: int) -> tuple[int, ...]:
    """Move each bot `places` seats along. One place turns `(a, b, c)` into `(c, a, b)`."""
    cut = -places % len(bots)
    return bots[cut:] + bots[:cut]


def one_against(bot: int, rival: int, ruleset: RulesetInfo, rotation: int) -> tuple[int, ...]:
    """Seat a bot against copies of a rival. Successive rotations give it each side in turn."""
    return ruleset.by_seat(rotate_seats((bot, *[rival] * (len(ruleset.sides) - 1)), rotation))
