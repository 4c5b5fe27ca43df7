"""Monte Carlo tree search below the root: UCB1 inside the tree, and random play beyond it."""

import math
from collections.abc import Sequence
from random import Random

from croupier.engine.position import Position, apply_step, random_step
from croupier.rules.action import Action
from croupier.rules.result import result_so_far, side_win_shares
from croupier.rules.waits import Choice, Faces, Result, Roll

_MAX_STEPS = 1000
_CALIBRATION_PLAYOUTS = 8
_ROUNDS_AHEAD = 2
_EXPLORATION = 0.7
"""The exploration constant of UCB1."""
_REWARD_SCALE = 3
"""A gain is divided by this many times the largest calibration gain before tanh is applied.

With a smaller scale, large gains would saturate, which would make the search avoid risks.
"""


class SearchNode:
    """A node of the search tree: the count and total rewards of the playouts through it."""

    __slots__ = ("children", "playouts", "rewards")

    def __init__(self, seats: int) -> None:
        self.playouts = 0
        self.rewards = [0.0] * seats
        self.children: dict[Faces | str, SearchNode] = {}

    def pick(self, wait: Roll | Choice, rng: Random) -> Faces | Action:
        """Pick the next step: a random roll, an untried action, or else the best action by UCB1."""
        if isinstance(wait, Roll):
            return random_step(wait, rng)
        if untried := [action for action in wait.legal if action not in self.children]:
            return rng.choice(untried)

        def ucb1(action: Action) -> float:
            child = self.children[action]
            uncertainty = math.sqrt(math.log(self.playouts) / child.playouts)
            return child.rewards[wait.seat] / child.playouts + _EXPLORATION * uncertainty

        return max(wait.legal, key=ucb1)


class Playouts:
    """Runs playouts from one position, in which a seat has to choose.

    The result of a long match says little about one action. A few random calibration playouts
    therefore test whether the scores change within two rounds. If they do, playouts stop after two
    rounds, and the reward is the change in each seat's lead, squashed to between 0 and 1. If not,
    playouts run to the end or to the step limit, and the reward is the share of the win.

    When bots are ranked by score, the reward is the side's own gain. It is scaled but not squashed,
    because the mean score is what counts.
    """

    def __init__(self, root: Position, rng: Random) -> None:
        self._root = root
        self._seed = rng.getrandbits(32)
        self._rng = Random()
        self._horizon = _MAX_STEPS
        self._largest_gain = 0.0
        self._is_for_score = root.ruleset.rank_by == "score"
        self._before = self._merits(scores := root.game.scores())
        if scores is not None and len(scores):
            self._horizon = _ROUNDS_AHEAD * max(root.ruleset.seats, 2)
            self._calibrate()
        if not self._largest_gain:
            self._horizon = _MAX_STEPS
            if self._is_for_score:
                self._calibrate()

    def extend(self, node: SearchNode, action: Action) -> None:
        """Run one playout that begins with `action`, and add its rewards to the nodes on its path.

        `node` is that action's subtree. The nth playout of every action has the same seed, and so
        much the same dice (common random numbers), which makes the actions easier to compare.
        """
        path = [node]
        rewards = self._rewards(self._play(node.playouts, action, path))
        for each in path:
            each.playouts += 1
            each.rewards = [a + b for a, b in zip(each.rewards, rewards, strict=True)]

    def _calibrate(self) -> None:
        ends = [self._play(-number, None, []) for number in range(1, _CALIBRATION_PLAYOUTS + 1)]
        self._largest_gain = max(abs(gain) for end in ends for gain in self._gains(end))

    def _play(self, number: int, first: Action | None, path: list[SearchNode]) -> Position:
        """Play on from a copy of the root, and append the tree nodes that are visited to `path`.

        The generator is reseeded whenever the acting seat changes, so that playouts with the same
        `number` get the same dice again after their steps have differed.
        """
        ruleset, game, wait = self._root.copy()
        assert isinstance(wait, Choice)
        rng, acting_seat, seat_changes = self._rng, wait.seat, 0
        seed = (self._seed * 2**32 + number) * _MAX_STEPS
        rng.seed(seed)
        if first is not None:
            wait = wait.then(first)
        for _ in range(_MAX_STEPS):
            if not isinstance(wait, Roll | Choice):
                break
            if wait.seat != acting_seat:
                acting_seat, seat_changes = wait.seat, seat_changes + 1
                if seat_changes == self._horizon:
                    break
                rng.seed(seed + seat_changes)
            if path and path[-1].playouts:
                step = path[-1].pick(wait, rng)
                path.append(path[-1].children.setdefault(step, SearchNode(ruleset.seats)))
            else:
                step = random_step(wait, rng)
            wait = apply_step(ruleset, wait, step)
        return Position(ruleset, game, wait)

    def _rewards(self, end: Position) -> Sequence[float]:
        """Return each seat's reward, which is that of its side."""
        ruleset, game, wait = end
        if self._is_for_score:
            rewards = [gain / (self._largest_gain or 1) for gain in self._gains(end)]
        elif isinstance(wait, Result):
            rewards = side_win_shares(ruleset, wait.places)
        elif not self._largest_gain:
            rewards = side_win_shares(ruleset, result_so_far(game).places)
        else:
            scale = _REWARD_SCALE * self._largest_gain
            rewards = [0.5 + math.tanh(gain / scale) / 2 for gain in self._gains(end)]
        return ruleset.by_seat(rewards)

    def _gains(self, end: Position) -> list[float]:
        """Return how much each side's merit has grown since the root."""
        _, game, wait = end
        scores = wait.scores if self._is_for_score and isinstance(wait, Result) else game.scores()
        return [now - was for now, was in zip(self._merits(scores), self._before, strict=True)]

    def _merits(self, scores: Sequence[float] | None) -> list[float]:
        """Return each side's score or, if wins count, its lead over the mean of the others."""
        ruleset = self._root.ruleset
        if scores is None or not len(scores):
            return [0.0] * len(ruleset.sides)
        by_side = ruleset.mean_by_side(scores)
        if self._is_for_score:
            return by_side
        total, others = sum(by_side), len(by_side) - 1
        return [score - (total - score) / others for score in by_side]
