"""Aces."""

from croupier import Bot, Game, Picture, hookimpl
from croupier_dice.aces.picture import picture
from croupier_dice.aces.rules import Aces
from croupier_dice.bots import baseline

__all__ = ["Aces"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [Aces]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [Bot("baseline", baseline, Aces.id)]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {Aces.id: picture}
