"""A strong bot for Liar's Dice, which reads the others' hands from their bids."""

from croupier import Bot, InputError, Ruleset, Turn
from croupier_dice.liars_dice.rules import LiarsDice

MAX_DICE = 8


def reader(turn: Turn) -> str:
    """Works out the others' likely dice from their bids, and looks ahead to their replies."""
    from croupier_dice.liars_dice.reading import worths  # NumPy is slow to import.

    worth = worths(turn.view, turn.seat, turn.legal)
    # A little noise keeps the bot's own bids from being read as easily.
    return max(turn.legal, key=lambda action: worth.get(action, -1) + turn.rng.gauss(0, 0.01))


def _prepare(ruleset: Ruleset) -> None:
    if ruleset.options["dice"] > MAX_DICE:
        raise InputError(f"it weighs every hand, so `dice` is {MAX_DICE} at most; try `baseline`")


READER = Bot("reader", reader, LiarsDice.id, prepare=_prepare)
