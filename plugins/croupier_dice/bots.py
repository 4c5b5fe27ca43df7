"""The bot for games that have no decisions."""

from croupier import Turn


def baseline(turn: Turn) -> str:
    """Has nothing to decide. If a house rule adds a choice, it takes the first action."""
    return turn.legal[0]
