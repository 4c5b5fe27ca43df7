"""Bots for Liar's Dice."""

from functools import cache
from math import comb, isclose

from croupier import Bot, Ruleset, Turn
from croupier_dice.liars_dice.rules import LiarsDice


def baseline(turn: Turn) -> str:
    """Makes the bid most likely to be true, or challenges if that is more likely to succeed."""
    view = turn.view
    mine, wild = list(view.dice), set(view.wild_faces)
    unseen = sum(view.dice_counts) - len(mine)
    counting = {face: wild | {face} for face in range(1, 7)}
    held = {face: sum(map(mine.count, faces)) for face, faces in counting.items()}

    def chance(quantity: int, face: int) -> float:
        return _at_least(quantity - held[face], unseen, len(counting[face]) / 6)

    bids = [action for action in turn.legal if action.kind == "bid"]
    best = max(bids, key=lambda bid: chance(*bid.args), default=None)
    if view.bids:
        last = view.bids[-1]
        holds = chance(last.quantity, last.face)
        call, odds = "challenge", 1 - holds
        if "exact" in turn.legal:
            # At equal odds, `exact` is the better call, as the bidder probably holds the face.
            exact = holds - chance(last.quantity + 1, last.face)
            if exact > odds or isclose(exact, odds):
                call, odds = "exact", exact
        if call in turn.legal and (best is None or odds > chance(*best.args)):
            return call
    return best or turn.legal[0]


def _version(ruleset: Ruleset) -> int:
    return 1 if all(action.kind in ("bid", "challenge") for action in ruleset.actions) else 2


BASELINE = Bot("baseline", baseline, LiarsDice.id, version=_version)


@cache
def _at_least(hits: int, dice: int, each: float) -> float:
    """Return the binomial probability of `hits` or more successes, with chance `each` a die."""
    if hits <= 0:
        return 1.0
    return sum(comb(dice, k) * each**k * (1 - each) ** (dice - k) for k in range(hits, dice + 1))
