"""Ship, Captain, Mate and Crew, with its house rules and bots."""

from croupier import Bot, Game, HouseRule, Picture, Values, hookimpl
from croupier_dice.bots import knowing_only
from croupier_dice.ship_captain_crew.best_mean import BEST_MEAN
from croupier_dice.ship_captain_crew.bots import baseline
from croupier_dice.ship_captain_crew.house_rules import SplitCrew
from croupier_dice.ship_captain_crew.perfect import PERFECT, ShipValues
from croupier_dice.ship_captain_crew.picture import picture
from croupier_dice.ship_captain_crew.rules import ShipCaptainCrew

__all__ = ["ShipCaptainCrew"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [ShipCaptainCrew]


@hookimpl
def register_house_rules() -> list[type[HouseRule]]:
    """Register the game's house rules."""
    return [SplitCrew]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [
        Bot("baseline", baseline, ShipCaptainCrew.id, knowing_only("stand", "shake", "keep")),
        BEST_MEAN,
        PERFECT,
    ]


@hookimpl
def register_values() -> dict[str, type[Values]]:
    """Register the game's winning chances."""
    return {ShipCaptainCrew.id: ShipValues}


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {ShipCaptainCrew.id: picture}
