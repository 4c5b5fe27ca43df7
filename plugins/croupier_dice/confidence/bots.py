"""Bots for Confidence."""

from functools import lru_cache

from croupier import Action, Faces, Turn
from croupier_dice.confidence.v1.view_pb2 import ConfidenceView
from croupier_dice.hands import odds_keeping, rank_of


def baseline(turn: Turn) -> str:
    """Tells the truth when it can, lies by little when it cannot, and challenges long odds."""
    view = turn.view
    to_beat = view.claims[-1].rank if view.claims else -1
    if view.awaiting == "answer":
        return "challenge" if _chance_it_holds(view) < 0.3 else "believe"
    dice = (*view.table, *view.cup)
    if view.awaiting == "move":

        def chance(move: Action) -> float:
            return _chance(dice if move == "pass" else move.args, to_beat + 1)

        return max((a for a in turn.legal if a.kind in ("pass", "shake", "keep")), key=chance)
    claims = [action for action in turn.legal if action.kind == "claim"]
    true = [claim for claim in claims if rank_of(claim.args) <= rank_of(dice)]
    # A claim at the very bottom of what is legal would give every lie away.
    return turn.rng.choice(true[-6:] or claims[:6])


def _chance_it_holds(view: ConfidenceView) -> float:
    """Judge the last claim by what could be under the cup, giving the claimer some credit."""
    claim = view.claims[-1]
    if view.cup:
        return rank_of((*view.table, *view.cup)) >= claim.rank
    # Passing on shakes nothing, so the dice had as much chance as when they were last rolled.
    chance = _chance(tuple(view.table), claim.rank)
    return chance**0.5 if claim.move in ("start", "pass") else chance


@lru_cache(maxsize=2**16)
def _chance(kept: Faces, rank: int) -> float:
    """Return the chance of at least that rank, when the dice that are not kept are rolled."""
    return sum(chance for dice, chance in odds_keeping(kept).items() if rank_of(dice) >= rank)
