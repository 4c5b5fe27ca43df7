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
