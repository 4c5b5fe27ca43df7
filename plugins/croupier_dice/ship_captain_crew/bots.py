"""Bots for Ship, Captain, Mate and Crew."""

from croupier import Turn


def baseline(turn: Turn) -> str:
    """Stands on a good crew, but rolls on in its last turn if standing would leave it behind."""
    view = turn.view
    high, low = view.crew
    is_last = view.round == view.rounds
    beaten = is_last and view.totals[turn.seat] + high + low < max(view.totals)
    if (keep := f"keep {high}") in turn.legal:
        good = 5 if view.rolls_left > 1 else 4
        if low >= good and not beaten:
            return "stand"
        return keep if high >= good else "shake"
    return "stand" if high + low >= 8 and not beaten else "shake"
