"""Drop Dead."""

from croupier import Bot, Game, Picture, hookimpl
from croupier_dice.bots import baseline
from croupier_dice.drop_dead.picture import picture
from croupier_dice.drop_dead.rules import DropDead

__all__ = ["DropDead"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [DropDead]


@hookimpl
def register_bots() -> list[Bot]:
    """Register the game's bots."""
    return [Bot("baseline", baseline, DropDead.id)]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {DropDead.id: picture}
