"""The playouts of the `search` bot: how far each one goes, and what its end is worth."""

import math
from collections.abc import Sequence
from random import Random

from croupier.analysis.chances import chances_at
from croupier.analysis.search_tree import Descent, SearchNode
from croupier.engine.position import random_by_kind
from croupier.engine.state import State
from croupier.match.turn import Turn
from croupier.rules.action import Action
from croupier.rules.result import result_so_far, side_win_shares
from croupier.rules.values import Values
from croupier.rules.waits import Choice, Result, Roll

_MAX_STEPS = 1000
_MOST_WORLDS = 16
_CALIBRATION_PLAYOUTS = 8
_ROUNDS_AHEAD = 2
_REWARD_SCALE = 3
"""A gain is divided by this many times the largest calibration gain before tanh is applied.

With a smaller scale, large gains would saturate, which would make the search avoid risks.
"""


class Playouts:
    """Runs playouts for one turn, each in a world that `turn.sample` has drawn.

    With values, a playout stops after the seat's own rolls, and the reward is the chance of
    winning. Without them, the result of a long match says little about one action. A few random
    calibration playouts therefore test whether the scores change within two rounds. If they do,
    playouts stop after two rounds, and the reward is the change in each seat's lead, squashed to
    between 0 and 1. If not, playouts run to the end, and the reward is the share of the win.

    When bots are ranked by score, the reward is the side's own gain. It is scaled but not squashed,
    because the mean score is what counts.
    """

    def __init__(self, turn: Turn, values: Values | None) -> None:
        self._turn = turn
        self._worlds = [turn.sample()]
        self._ruleset = ruleset = self._worlds[0].ruleset
        self._values = values
        self._seed = turn.rng.getrandbits(32)
        self._rng = Random()
        self._horizon = _MAX_STEPS
        self._largest_gain = 0.0
        self._is_for_score = ruleset.rank_by == "score"
        self._before = self._merits(scores := self._worlds[0].game.scores())
        if values is not None:
            return
        if scores is not None and len(scores):
            self._horizon = _ROUNDS_AHEAD * max(ruleset.seats, 2)
            self._calibrate()
        if not self._largest_gain:
            self._horizon = _MAX_STEPS
            if self._is_for_score:
                self._calibrate()

    def extend(self, roots: Sequence[SearchNode], action: Action) -> None:
        """Run one playout that begins with `action`, whose subtrees are `roots`, by seat.

        The nth playout of every action has the same world and the same seed, and so much the same
        dice (common random numbers), which makes the actions easier to compare.
        """
        descent = Descent(roots)
        descent.back_up(self._rewards(self._play(roots[self._turn.seat].playouts, action, descent)))

    def _calibrate(self) -> None:
        numbers = range(-_CALIBRATION_PLAYOUTS, 0)
        nowhere = Descent([SearchNode()] * self._ruleset.seats)
        ends = [self._play(number, None, nowhere) for number in numbers]
        self._largest_gain = max(abs(gain) for end in ends for gain in self._gains(end))

    def _world(self, number: int) -> State:
        if (index := max(number, 0) % _MOST_WORLDS) == len(self._worlds):
            self._worlds.append(self._turn.sample())
        return self._worlds[index].copy()

    def _play(self, number: int, first: Action | None, descent: Descent) -> State:
        """Play on in one world, by UCB1 inside the trees and at random beyond them.

        The generator is reseeded whenever the acting seat changes, so that playouts with the same
        `number` get the same dice again after their steps have differed.
        """
        state, rng, acting_seat, seat_changes = self._world(number), self._rng, self._turn.seat, 0
        seed = (self._seed * 2**32 + number) * _MAX_STEPS
        rng.seed(seed)
        if first is not None:
            state.choose(first)
        for _ in range(_MAX_STEPS):
            if not isinstance(wait := state.waiting, Roll | Choice):
                break
            if self._values and (isinstance(wait, Choice) or wait.seat != acting_seat):
                break
            if wait.seat != acting_seat:
                acting_seat, seat_changes = wait.seat, seat_changes + 1
                if seat_changes == self._horizon:
                    break
                rng.seed(seed + seat_changes)
            if isinstance(wait, Roll):
                descent.follow(wait, state.random_step(rng))
                continue
            node = descent.node_of(wait.seat)
            action = node.best_action(wait.legal, rng) if node else random_by_kind(wait.legal, rng)
            state.choose(action)
            descent.follow(wait, action)
        return state

    def _rewards(self, end: State) -> Sequence[float]:
        """Return each seat's reward, which is that of its side."""
        ruleset = self._ruleset
        if self._is_for_score:
            rewards = [gain / (self._largest_gain or 1) for gain in self._gains(end)]
        elif isinstance(end.waiting, Result):
            rewards = side_win_shares(ruleset, end.waiting.places)
        elif self._values:
            chances = chances_at(self._values, end.position)
            rewards = [sum(chances[seat] for seat in seats) for seats in ruleset.sides]
        elif not self._largest_gain:
            rewards = side_win_shares(ruleset, result_so_far(end.game).places)
        else:
            scale = _REWARD_SCALE * self._largest_gain
            rewards = [0.5 + math.tanh(gain / scale) / 2 for gain in self._gains(end)]
        return ruleset.by_seat(rewards)

    def _gains(self, end: State) -> list[float]:
        """Return how much each side's merit has grown since the root."""
        wait = end.waiting
        scores = (
            wait.scores if self._is_for_score and isinstance(wait, Result) else end.game.scores()
        )
        return [now - was for now, was in zip(self._merits(scores), self._before, strict=True)]

    def _merits(self, scores: Sequence[float] | None) -> list[float]:
        """Return each side's score or, if wins count, its lead over the mean of the others."""
        if scores is None or not len(scores):
            return [0.0] * len(self._ruleset.sides)
        by_side = self._ruleset.mean_by_side(scores)
        if self._is_for_score:
            return by_side
        total, others = sum(by_side), len(by_side) - 1
        return [score - (total - score) / others for score in by_side]
