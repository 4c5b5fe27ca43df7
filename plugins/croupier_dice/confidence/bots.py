"""Bots for Confidence."""

from functools import lru_cache

from croupier import Action, Faces, Turn
from croupier_dice.confidence.v1.view_pb2 import ConfidenceView
from croupier_dice.hands import odds_keeping, rank_of


def baseline(turn: Turn) -> str:
    """Claims truthfully when it can, otherwise lies by little, and challenges unlikely claims."""
    view = turn.view
    to_beat = view.claims[-1].rank if view.claims else -1
    if view.awaiting == "answer":
        return "challenge" if _chance_claim_is_true(view) < 0.3 else "believe"
    dice = (*view.table, *view.cup)
    if view.awaiting == "move":

        def chance(move: Action) -> float:
            return _chance_of_rank(dice if move == "pass" else move.args, to_beat + 1)

        return max((a for a in turn.legal if a.kind in ("pass", "shake", "keep")), key=chance)
    claims = [action for action in turn.legal if action.kind == "claim"]
    truthful = [claim for claim in claims if rank_of(claim.args) <= rank_of(dice)]
    # Choose among six claims, because always making the lowest legal one would expose every lie.
    return turn.rng.choice(truthful[-6:] or claims[:6])


def _chance_claim_is_true(view: ConfidenceView) -> float:
    """Estimate the chance that the last claim is true, from what could be under the cup."""
    claim = view.claims[-1]
    if view.cup:
        return rank_of((*view.table, *view.cup)) >= claim.rank
    # A pass shakes nothing, so the odds are those of the last roll. After a start or a pass, the
    # square root raises the estimate, which gives the claimer some benefit of the doubt.
    chance = _chance_of_rank(tuple(view.table), claim.rank)
    return chance**0.5 if claim.move in ("start", "pass") else chance


@lru_cache(maxsize=2**16)
def _chance_of_rank(kept: Faces, rank: int) -> float:
    """Return the chance of a hand of at least `rank`, after rolling the dice that are not kept."""
    return sum(chance for dice, chance in odds_keeping(kept).items() if rank_of(dice) >= rank)
