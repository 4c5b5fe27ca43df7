"""A match that is scheduled and not yet played."""

from typing import NamedTuple

from croupier.rules.ruleset import Ruleset


class Table(NamedTuple):
    """A match that is yet to be played."""

    number: int
    deal: int
    ruleset: Ruleset
    bots: tuple[int, ...]
    """Each seat's bot, by id."""


def rotate_seats(bots: tuple[int, ...], places: int) -> tuple[int, ...]:
    """Move each bot on by some seats: one place turns `(a, b, c)` into `(c, a, b)`."""
    cut = -places % len(bots)
    return bots[cut:] + bots[:cut]


def one_against(bot: int, rival: int, seats: int, rotation: int) -> tuple[int, ...]:
    """Seat a bot against copies of a rival. Successive rotations give it each seat in turn."""
    return rotate_seats((bot, *[rival] * (seats - 1)), rotation)
