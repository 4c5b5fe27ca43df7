"""Liar's Dice, with its house rules and bots."""

from croupier import Bot, Game, HouseRule, Picture, hookimpl
from croupier_dice.liars_dice.bots import BASELINE
from croupier_dice.liars_dice.house_rules import LoseADie, Perudo, SpotOn, WildOnes
from croupier_dice.liars_dice.perfect import PERFECT
from croupier_dice.liars_dice.picture import picture
from croupier_dice.liars_dice.reader import READER
from croupier_dice.liars_dice.rules import LiarsDice

__all__ = ["LiarsDice"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [LiarsDice]


@hookimpl
def register_house_rules() -> list[type[HouseRule]]:
    """Register the game's house rules."""
    return [WildOnes, SpotOn, LoseADie, Perudo]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [BASELINE, READER, PERFECT]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {LiarsDice.id: picture}
