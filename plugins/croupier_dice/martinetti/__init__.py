"""Martinetti."""

from croupier import Bot, Game, hookimpl
from croupier_dice.martinetti.rules import Martinetti
from croupier_dice.onlooker import baseline

__all__ = ["Martinetti"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Bring the game."""
    return [Martinetti]


@hookimpl
def register_bots() -> list[Bot]:
    """Bring its bots."""
    return [Bot("baseline", baseline, Martinetti.id)]
