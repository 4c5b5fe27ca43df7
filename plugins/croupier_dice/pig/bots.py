"""Bots for Pig."""

from croupier import Turn


def hold_at(turn: Turn, limit: int = 20) -> str:
    """Holds once the turn's total is `limit` or more."""
    return "hold" if turn.view.turn_total >= limit else "roll"


def baseline(turn: Turn) -> str:
    """Holds at about 20, dares more when behind, and goes for the win when a rival is close."""
    view = turn.view
    mine = view.banks[turn.seat]
    rival = max(bank for seat, bank in enumerate(view.banks) if seat != turn.seat)
    if view.goal - max(mine, rival) <= 20:
        return "roll"
    if "big-pig" in turn.ruleset.rules:
        enough = 27.0  # Where a roll's mean gain meets its mean loss.
    else:
        # With two dice the bank is at stake too, so a large one is a reason to stop early.
        enough = 21 - (mine / 11 if len(view.last_roll) > 1 else 0)
    return "hold" if view.turn_total >= enough + (rival - mine) / 8 else "roll"
