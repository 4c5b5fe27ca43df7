"""The `perfect` bot for Liar's Dice with two seats and one die each.

It samples its actions from an approximate Nash equilibrium, which `solver` computes.
"""

from collections.abc import Mapping
from functools import lru_cache

from croupier import Bot, InputError, Ruleset, Turn
from croupier_dice.liars_dice.rules import LiarsDice
from croupier_dice.liars_dice.tree import Line, tree_of


def perfect(turn: Turn) -> str:
    """Plays a Nash equilibrium, so no rival can exploit it. Needs two seats and `dice=1`."""
    [face], policy = turn.view.dice, _policy_for(turn.ruleset)
    line = tuple(f"bid {bid.quantity} {bid.face}" for bid in turn.view.bids)
    chances = [policy[*line, action][face - 1] for action in turn.legal]
    return turn.rng.choices(turn.legal, chances)[0]


@lru_cache(maxsize=8)
def _policy_for(ruleset: Ruleset) -> Mapping[Line, list[float]]:
    """Map each line of bidding to the probability of its last action, by the face held."""
    try:
        tree = tree_of(ruleset)
        from croupier_dice.liars_dice.solver import Solver  # NumPy is slow to import.

        return dict(zip(tree.lines, Solver(tree).solve().tolist(), strict=True))
    except InputError as error:
        raise InputError(f"{error}; try `reader` or `baseline`") from None


PERFECT = Bot("perfect", perfect, LiarsDice.id, prepare=_policy_for)
