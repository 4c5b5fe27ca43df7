"""The `search` bot: Monte Carlo tree search for any game without hidden steps.

Sequential halving divides the playouts among the legal actions, and UCB1 guides the choices further
down the tree.
"""

import math
from random import Random

from croupier.analysis.playout import Playouts, SearchNode
from croupier.engine.position import Position, apply_step, random_step
from croupier.errors import InputError
from croupier.match.turn import Turn
from croupier.plugins.hooks import Bot
from croupier.rules.action import Action
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Roll

PLAYOUTS = 100
MAX_PLAYOUTS = 100_000
_TRIAL_MATCHES, _TRIAL_STEPS = 20, 1000


class Search:
    """Monte Carlo search, with about `playouts` playouts a turn. For games that hide nothing."""

    WANTS_HISTORY = True

    def __init__(self, playouts: int = PLAYOUTS) -> None:
        self._playouts = playouts
        self._position: Position | None = None
        self._steps_applied = 0

    def choose(self, turn: Turn) -> Action:
        position = self._catch_up(turn)
        if position is None:
            return turn.rng.choice(turn.legal)
        playouts = Playouts(position, turn.rng)
        actions = turn.rng.sample(turn.legal, len(turn.legal))
        nodes = {action: SearchNode(turn.ruleset.seats) for action in actions}
        # Sequential halving: each stage gets an equal share of the playouts, and then drops the
        # worse half of the actions.
        stages = math.ceil(math.log2(len(actions)))
        while len(actions) > 1:
            for action in actions * max(self._playouts // (stages * len(actions)), 1):
                playouts.extend(nodes[action], action)
            actions.sort(key=lambda action: -nodes[action].rewards[turn.seat])
            del actions[math.ceil(len(actions) / 2) :]
        return actions[0]

    def _catch_up(self, turn: Turn) -> Position | None:
        """Apply the new steps of the history to the position. Return None if a step is hidden."""
        assert isinstance(turn.ruleset, Ruleset)
        if self._position is None:
            game = turn.ruleset.new_game()
            self._position = Position(turn.ruleset, game, game.start())
        for step in turn.history[self._steps_applied :]:
            ruleset, game, wait = self._position
            if (seen := step.faces or step.action) is None:
                return None
            self._position = Position(ruleset, game, apply_step(ruleset, wait, seen))
            self._steps_applied += 1
        return self._position


def prepare(ruleset: Ruleset, playouts: int = PLAYOUTS) -> None:
    """Reject a ruleset if random trial matches reach a hidden step or cannot be copied."""
    if not (isinstance(playouts, int) and 1 <= playouts <= MAX_PLAYOUTS):
        raise InputError(f"`playouts` must be a whole number from 1 to {MAX_PLAYOUTS:,}")
    rng, everyone = Random(0), set(range(ruleset.seats))
    for _ in range(_TRIAL_MATCHES):
        game = ruleset.new_game()
        wait = game.start()
        for _ in range(_TRIAL_STEPS):
            if not isinstance(wait, Roll | Choice):
                break
            if wait.seen_by is not None and everyone.difference(wait.seen_by):
                raise InputError(
                    "it plays only games without hidden steps; try `baseline` or `random`"
                )
            if isinstance(wait, Choice):
                Position(ruleset, game, wait).copy()
            wait = apply_step(ruleset, wait, random_step(wait, rng))


SEARCH = Bot("search", Search, prepare=prepare)
