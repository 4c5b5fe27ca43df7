"""The game `openspiel`, which hosts the games of OpenSpiel. It needs the extra of that name."""

from croupier import Game, hookimpl
from croupier_openspiel.rules import OpenSpiel

__all__ = ["OpenSpiel"]


@hookimpl
def register_games() -> list[type[Game]]:
    """Register the game."""
    return [OpenSpiel]
