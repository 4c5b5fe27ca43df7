"""Solves two-seat Pig by value iteration, with Anderson acceleration.

The unknowns are the roller's chances of winning at the start of a turn, for each pair of banks.
Given an estimate of those, one backward pass from the highest turn total to the lowest values every
other position and gives a better estimate. The passes repeat until the estimate converges.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from croupier import InputError
from croupier_dice import solutions
from croupier_dice.pig.model import Model
from croupier_dice.solutions import Floats

_TOLERANCE = 1e-12
_MAX_PASSES = 400
_HISTORY_LENGTH = 20


class Solution(NamedTuple):
    """The roller's chance of winning in every position, when both seats play optimally."""

    starting: Floats
    """The chance at the start of a turn, as `starting[bank, rival's bank]`."""
    rolling: list[Floats]
    """The chance if the roller rolls, as `rolling[bank + turn's total][bank, rival's bank]`."""

    def roll(self, bank: int, rival: int, total: int) -> float:
        """Return the roller's chance of winning if it rolls now."""
        return self.rolling[bank + total].item(bank, rival)

    def hold(self, bank: int, rival: int, total: int) -> float:
        """Return the roller's chance of winning if it holds now."""
        return 1 - self.starting.item(rival, bank + total)


@lru_cache(maxsize=4)
def solve(model: Model) -> Solution:
    """Solve a model, or raise InputError if the iteration does not converge.

    A solution in the disk cache serves only as the first estimate, so a wrong file does no harm.
    """
    cached = solutions.load(model, (model.goal, model.goal))
    guess = np.full((model.goal, model.goal), 0.5) if cached is None else cached
    accelerator = _AndersonAccelerator(guess.size)
    for _ in range(_MAX_PASSES):
        better = _improve(model, guess)
        if np.abs(better.starting - guess).max() < _TOLERANCE:
            if guess is not cached:
                solutions.save(model, guess)
            return better
        guess = accelerator.next(guess, better.starting)
    raise InputError("matches last too long under these rules to be solved; lower the goal")


def _improve(model: Model, starting: Floats) -> Solution:
    """Apply one Bellman update to an estimate of the chances at the start of a turn."""
    goal, gains = model.goal, dict(model.gains)
    zero_chance = gains.pop(0, 0.0)
    # The winning chance of a seat that has just passed the dice, by its bank and the rival's.
    passing = np.ascontiguousarray(1 - starting.T)
    busting = model.bust * passing + model.wipe * passing[0]
    choosing: dict[int, Floats] = {}
    rolling = []
    for reached in reversed(range(goal)):
        banks = slice(reached + 1)
        rolls = busting[banks] + sum(p for gain, p in gains.items() if reached + gain >= goal)
        for gain, chance in gains.items():
            if reached + gain < goal:
                rolls += chance * choosing[reached + gain][banks]
        # A roll that scores nothing leads back to the same choice.
        choosing[reached] = np.maximum(rolls / (1 - zero_chance), passing[reached])
        rolling.append(rolls + zero_chance * choosing[reached] if zero_chance else rolls)
        choosing.pop(reached + max(gains), None)
    rolling.reverse()
    return Solution(np.array([rolls[-1] for rolls in rolling]), rolling)


class _AndersonAccelerator:
    """Anderson acceleration: the next estimate blends recent results to minimise the residual.

    Matches can be long when a bank can be lost, and plain value iteration then converges slowly.
    """

    def __init__(self, size: int) -> None:
        self._results = np.zeros((_HISTORY_LENGTH, size))
        self._residuals = np.zeros((_HISTORY_LENGTH, size))
        self._passes = 0

    def next(self, guess: Floats, result: Floats) -> Floats:
        slot = self._passes % _HISTORY_LENGTH
        self._results[slot], self._residuals[slot] = result.ravel(), (result - guess).ravel()
        self._passes += 1
        results, residuals = self._results[: self._passes], self._residuals[: self._passes]
        gram = residuals @ residuals.T
        regularised = gram + 1e-10 * np.diag(gram.diagonal())
        weights = np.linalg.solve(regularised, np.ones(len(residuals)))
        blend: Floats = (weights / weights.sum()) @ results
        return blend.reshape(guess.shape).clip(0, 1)
