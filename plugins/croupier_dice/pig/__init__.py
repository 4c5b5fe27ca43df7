"""Pig, with its house rules and bots."""

from croupier import Bot, Game, HouseRule, Picture, Values, hookimpl
from croupier_dice.bots import knowing_only
from croupier_dice.pig.bots import baseline, hold_at
from croupier_dice.pig.house_rules import BigPig, OneDie
from croupier_dice.pig.perfect import PERFECT, PigValues
from croupier_dice.pig.picture import picture
from croupier_dice.pig.rules import Pig

__all__ = ["Pig"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [Pig]


@hookimpl
def register_house_rules() -> list[type[HouseRule]]:
    """Register the game's house rules."""
    return [OneDie, BigPig]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    prepare = knowing_only("roll", "hold")
    return [
        Bot("baseline", baseline, Pig.id, prepare),
        Bot("hold-at", hold_at, Pig.id, prepare),
        PERFECT,
    ]


@hookimpl
def register_values() -> dict[str, type[Values]]:
    """Register the game's winning chances."""
    return {Pig.id: PigValues}


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {Pig.id: picture}
