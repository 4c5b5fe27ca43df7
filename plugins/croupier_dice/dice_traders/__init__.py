"""Dice Traders, with its house rules and bots."""

from croupier import Bot, Game, HouseRule, Picture, hookimpl
from croupier_dice.dice_traders.bots import BASELINE
from croupier_dice.dice_traders.house_rules import SpiceOfLife
from croupier_dice.dice_traders.picture import picture
from croupier_dice.dice_traders.rules import DiceTraders

__all__ = ["DiceTraders"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [DiceTraders]


@hookimpl
def register_house_rules() -> list[type[HouseRule]]:
    """Register the game's house rules."""
    return [SpiceOfLife]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [BASELINE]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {DiceTraders.id: picture}
