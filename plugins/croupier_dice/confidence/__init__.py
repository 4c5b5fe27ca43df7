"""Confidence, with its house rules and bots."""

from croupier import Bot, Game, HouseRule, Picture, hookimpl
from croupier_dice.bots import knowing_only
from croupier_dice.confidence.bots import baseline
from croupier_dice.confidence.house_rules import Lives
from croupier_dice.confidence.picture import picture
from croupier_dice.confidence.rules import Confidence

__all__ = ["Confidence"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [Confidence]


@hookimpl
def register_house_rules() -> list[type[HouseRule]]:
    """Register the game's house rules."""
    return [Lives]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [
        Bot(
            "baseline",
            baseline,
            Confidence.id,
            knowing_only("challenge", "believe", "pass", "shake", "keep", "claim"),
        )
    ]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {Confidence.id: picture}
