"""The `reader` bot for Liar's Dice, which infers its rivals' hands from their bids.

The opponent model and the Bayesian inference are in `reading`.
"""

from croupier import Bot, InputError, Ruleset, Turn
from croupier_dice.liars_dice.rules import LiarsDice

MAX_DICE = 8


def reader(turn: Turn) -> str:
    """Infers its rivals' likely dice from their bids, and looks ahead to their replies."""
    from croupier_dice.liars_dice.reading import action_values  # NumPy is slow to import.

    values = action_values(turn.view, turn.seat, turn.legal)
    # A little Gaussian noise makes it harder for rivals to infer this bot's dice from its bids.
    return max(turn.legal, key=lambda action: values.get(action, -1) + turn.rng.gauss(0, 0.01))


def _check_dice_limit(ruleset: Ruleset) -> None:
    if ruleset.options["dice"] > MAX_DICE:
        raise InputError(
            f"it considers every possible hand, so `dice` must be at most {MAX_DICE};"
            " try `baseline`"
        )


READER = Bot("reader", reader, LiarsDice.id, prepare=_check_dice_limit)
