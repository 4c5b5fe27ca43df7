"""Aces."""

from croupier import Bot, Game, hookimpl
from croupier_dice.aces.rules import Aces
from croupier_dice.onlooker import baseline

__all__ = ["Aces"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Bring the game."""
    return [Aces]


@hookimpl
def register_bots() -> list[Bot]:
    """Bring its bots."""
    return [Bot("baseline", baseline, Aces.id)]
