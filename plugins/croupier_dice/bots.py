"""The `baseline` bot for games that have no decisions."""

from croupier import Turn


def baseline(turn: Turn) -> str:
    """Takes the first legal action. The game has no choices unless a house rule adds one."""
    return turn.legal[0]
