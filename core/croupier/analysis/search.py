"""The `search` bot: information set Monte Carlo tree search, in worlds from `turn.sample`.

Sequential halving divides the playouts among the legal actions, and UCB1 guides the choices further
down the tree.
"""

import math
from functools import lru_cache
from random import Random

from croupier.analysis.chances import find_values
from croupier.analysis.playout import Playouts
from croupier.analysis.search_tree import SearchNode
from croupier.engine.state import State
from croupier.errors import InputError
from croupier.lookahead.sampler import require_history
from croupier.match.turn import Turn
from croupier.plugins.hooks import Bot
from croupier.plugins.host import Host
from croupier.rules.action import Action
from croupier.rules.plugin_module import files_defining
from croupier.rules.ruleset import Ruleset
from croupier.rules.values import Values

PLAYOUTS = 100
MAX_PLAYOUTS = 100_000
_TRIAL_MATCHES = 5


def search(turn: Turn, playouts: int = PLAYOUTS) -> Action:
    """Monte Carlo search, with about `playouts` playouts a turn. It guesses what is hidden."""
    try:
        return _best_action(turn, playouts)
    except InputError:  # No world was found, which is the game's doing and should cost no match.
        return turn.rng.choice(turn.legal)


def _best_action(turn: Turn, budget: int) -> Action:
    playouts = Playouts(turn, _values(turn.ruleset))
    actions = turn.rng.sample(turn.legal, len(turn.legal))
    trees = {action: [SearchNode() for _ in range(turn.ruleset.seats)] for action in actions}
    # Each stage gets an equal share of the playouts, and then drops the worse half of the actions.
    stages = math.ceil(math.log2(len(actions)))
    while len(actions) > 1:
        for action in actions * max(budget // (stages * len(actions)), 1):
            playouts.extend(trees[action], action)
        actions.sort(key=lambda action: -trees[action][turn.seat].reward)
        del actions[math.ceil(len(actions) / 2) :]
    return actions[0]


@lru_cache(maxsize=32)
def _values(ruleset: Ruleset) -> Values | None:
    """Return the values that an installed plugin or the rules' own files have for a ruleset."""
    try:
        if ruleset.rank_by == "wins":
            return find_values(Host(files_defining(ruleset.parts)), ruleset)
    except InputError:
        pass
    return None


def prepare(ruleset: Ruleset, playouts: int = PLAYOUTS) -> None:
    """Reject a ruleset that cannot be sampled or copied, and find its values."""
    if not (isinstance(playouts, int) and 1 <= playouts <= MAX_PLAYOUTS):
        raise InputError(f"`playouts` must be a whole number from 1 to {MAX_PLAYOUTS:,}")
    try:
        require_history(ruleset)
    except InputError as error:
        raise InputError(f"{error}; try `random`") from None
    rng = Random(0)
    for _ in range(_TRIAL_MATCHES):
        State(ruleset).playout(rng)
    _values(ruleset)


SEARCH = Bot("search", search, prepare=prepare, version=2)
