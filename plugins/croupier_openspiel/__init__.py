"""The game `openspiel`, which hosts the games of OpenSpiel. It needs the extra of that name."""

from croupier import Game, Picture, hookimpl
from croupier_openspiel.picture import picture
from croupier_openspiel.rules import OpenSpiel

__all__ = ["OpenSpiel"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [OpenSpiel]


@hookimpl
def register_pictures() -> dict[str, Picture]:
    """Register the game's picture."""
    return {OpenSpiel.id: picture}
