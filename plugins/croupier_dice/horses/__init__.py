"""Horses, with its house rules and bots."""

from croupier import Bot, Game, HouseRule, Picture, hookimpl
from croupier_dice.bots import knowing_only
from croupier_dice.horses.bots import baseline
from croupier_dice.horses.house_rules import AcesWild
from croupier_dice.horses.picture import picture
from croupier_dice.horses.rules import Horses

__all__ = ["Horses"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [Horses]


@hookimpl
def register_house_rules() -> list[type[HouseRule]]:
    """Register the game's house rules."""
    return [AcesWild]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [Bot("baseline", baseline, Horses.id, knowing_only("stand", "shake", "keep"))]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {Horses.id: picture}
