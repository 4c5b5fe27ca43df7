"""The bids of Liar's Dice: listing them, parsing typed ones, and describing a view in words."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from croupier import Action
from croupier_dice.liars_dice.v1.view_pb2 import LiarsDiceView
from croupier_dice.words import by_name, in_digits, spaced

CHALLENGE = Action("challenge")


@cache
def bids_on(dice: int) -> tuple[Action, ...]:
    """List every bid with `dice` dice in play, from low to high: six for each quantity."""
    return tuple(Action("bid", q, face) for q in range(1, dice + 1) for face in range(1, 7))


@lru_cache(maxsize=4096)
def bids_above(quantity: int, face: int, dice: int) -> tuple[Action, ...]:
    """List the bids that beat the given one, with `dice` dice in play.

    Pass a face of 0 to include every bid of that quantity.
    """
    return bids_on(dice)[6 * (quantity - 1) + face :]


def read_bid(typed: str) -> str | None:
    """Return the label for typed words such as `three fours` or `liar`, or None."""
    words = in_digits(typed)
    if said := re.fullmatch(r"(?:bid )?(\d+) (\d)s?", words):
        return f"bid {said[1]} {said[2]}"
    return CHALLENGE if words in ("liar", "dudo") else None


def describe(view: LiarsDiceView, names: Sequence[str]) -> str:
    """Describe a view for a person to read."""
    text = f"Dice in play: {sum(view.dice_counts)} ({by_name(names, view.dice_counts)})."
    if view.dice:
        text += f" Yours: {spaced(view.dice)}."
    for face in view.wild_faces:
        text += f" {face}s are wild."
    for bid in view.bids[-1:]:
        text += f" To beat: at least {bid.quantity} showing {bid.face}, by {names[bid.seat]}."
    return text
