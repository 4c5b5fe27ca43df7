"""Random continuations of a position, which grow a tree of the lines that have done well."""

import math
from collections.abc import Sequence
from random import Random

from croupier.engine.position import Position, apply_step, random_step
from croupier.rules.action import Action
from croupier.rules.result import result_so_far, win_shares
from croupier.rules.waits import Choice, Faces, Result, Roll

_MAX_STEPS = 1000
_SCOUTS = 8
_ROUNDS_AHEAD = 2
_CURIOSITY = 0.7
_SCALE = 3
"""Rewards flatten at this many times the scouts' widest swing. Any sooner, and risks look bad."""


class SearchNode:
    """The playouts that began with the same steps."""

    __slots__ = ("branches", "playouts", "rewards")

    def __init__(self, seats: int) -> None:
        self.playouts = 0
        self.rewards = [0.0] * seats
        self.branches: dict[Faces | str, SearchNode] = {}

    def pick(self, wait: Roll | Choice, rng: Random) -> Faces | Action:
        """Try each action once, and then weigh how well it has done against how little is known."""
        if isinstance(wait, Roll):
            return random_step(wait, rng)
        if untried := [action for action in wait.legal if action not in self.branches]:
            return rng.choice(untried)

        def promise(action: Action) -> float:
            branch = self.branches[action]
            doubt = math.sqrt(math.log(self.playouts) / branch.playouts)
            return branch.rewards[wait.seat] / branch.playouts + _CURIOSITY * doubt

        return max(wait.legal, key=promise)


class Playouts:
    """Plays on from one choice.

    The end of a long match says little about one action. So if the scores move within two rounds,
    a playout stops there, and the reward is how each seat's lead has changed.
    """

    def __init__(self, root: Position, rng: Random) -> None:
        self._root = root
        self._seed = rng.getrandbits(32)
        self._rng = Random()
        self._turns = _MAX_STEPS
        self._swing = 0.0
        if (scores := root.game.scores()) is not None and len(scores):
            self._leads = _leads(scores)
            self._turns = _ROUNDS_AHEAD * max(root.ruleset.seats, 2)
            ends = [self._play(-scout, None, []) for scout in range(1, _SCOUTS + 1)]
            self._swing = max(abs(gain) for end in ends for gain in self._gains(end))
            if not self._swing:
                self._turns = _MAX_STEPS

    def extend(self, line: SearchNode, action: Action) -> None:
        """Play one more continuation of an action. Each action's nth has much the same dice."""
        lines = [line]
        rewards = self._rewards(self._play(line.playouts, action, lines))
        for each in lines:
            each.playouts += 1
            each.rewards = [a + b for a, b in zip(each.rewards, rewards, strict=True)]

    def _play(self, number: int, first: Action | None, lines: list[SearchNode]) -> Position:
        ruleset, game, wait = self._root.copy()
        assert isinstance(wait, Choice)
        rng, holder, turns = self._rng, wait.seat, 0
        seed = (self._seed * 2**32 + number) * _MAX_STEPS
        rng.seed(seed)
        if first is not None:
            wait = wait.then(first)
        for _ in range(_MAX_STEPS):
            if not isinstance(wait, Roll | Choice):
                break
            if wait.seat != holder:
                holder, turns = wait.seat, turns + 1
                if turns == self._turns:
                    break
                rng.seed(seed + turns)
            if lines and lines[-1].playouts:
                step = lines[-1].pick(wait, rng)
                lines.append(lines[-1].branches.setdefault(step, SearchNode(ruleset.seats)))
            else:
                step = random_step(wait, rng)
            wait = apply_step(ruleset, wait, step)
        return Position(ruleset, game, wait)

    def _rewards(self, end: Position) -> Sequence[float]:
        if isinstance(end.waiting, Result):
            return win_shares(end.waiting)
        if not self._swing:
            return win_shares(result_so_far(end.game))
        return [0.5 + math.tanh(gain / (_SCALE * self._swing)) / 2 for gain in self._gains(end)]

    def _gains(self, end: Position) -> list[float]:
        leads = _leads(end.game.scores() or ())
        return [now - before for now, before in zip(leads, self._leads, strict=True)]


def _leads(scores: Sequence[float]) -> list[float]:
    """Return how far each seat is ahead of the mean of the others."""
    total, others = sum(scores), max(len(scores) - 1, 1)
    return [score - (total - score) / others for score in scores]
