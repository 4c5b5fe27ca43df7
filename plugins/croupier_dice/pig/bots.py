"""Bots for Pig."""

from croupier import Turn


def hold_at(turn: Turn, limit: int = 20) -> str:
    """Holds once the turn's total is `limit` or more."""
    return "hold" if turn.view.turn_total >= limit else "roll"


def baseline(turn: Turn) -> str:
    """Holds at about 20, risks more when behind, and never holds when anyone is near the goal."""
    view = turn.view
    mine = view.banks[turn.seat]
    rival = max(bank for seat, bank in enumerate(view.banks) if seat != turn.seat)
    if view.goal - max(mine, rival) <= 20:
        return "roll"
    if "big-pig" in turn.ruleset.rules:
        threshold = 27.0  # The turn total at which a roll's expected gain equals its expected loss.
    else:
        # With two dice the bank is at stake too, so a large one is a reason to stop early.
        threshold = 21 - (mine / 11 if len(view.last_roll) > 1 else 0)
    return "hold" if view.turn_total >= threshold + (rival - mine) / 8 else "roll"
