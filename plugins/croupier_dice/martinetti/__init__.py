"""Martinetti."""

from croupier import Bot, Game, Picture, hookimpl
from croupier_dice.bots import baseline
from croupier_dice.martinetti.picture import picture
from croupier_dice.martinetti.rules import Martinetti

__all__ = ["Martinetti"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [Martinetti]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [Bot("baseline", baseline, Martinetti.id)]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {Martinetti.id: picture}
