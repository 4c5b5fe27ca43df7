"""Two-seat Pig, solved by value iteration.

The unknowns are the chances at the start of a turn, by the roller's bank and the rival's. From a
guess at those, one pass down the turn's totals gives every other position, and a better guess.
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
_MEMORY = 20


class Solution(NamedTuple):
    """The roller's chance of winning when both play perfectly."""

    starting: Floats
    """As a turn begins, by bank and the rival's bank."""
    rolling: list[Floats]
    """On rolling, by bank plus the turn's total, then by bank and the rival's bank."""

    def roll(self, bank: int, rival: int, total: int) -> float:
        """Return the chance on rolling."""
        return self.rolling[bank + total].item(bank, rival)

    def hold(self, bank: int, rival: int, total: int) -> float:
        """Return the chance on holding."""
        return 1 - self.starting.item(rival, bank + total)


@lru_cache(maxsize=4)
def solve(model: Model) -> Solution:
    """Solve a model. What is on disk serves as the first guess, so a wrong file does no harm."""
    kept = solutions.recall(model, (model.goal, model.goal))
    guess = np.full((model.goal, model.goal), 0.5) if kept is None else kept
    mixer = _Mixer(guess.size)
    for _ in range(_MAX_PASSES):
        better = _improve(model, guess)
        if np.abs(better.starting - guess).max() < _TOLERANCE:
            if guess is not kept:
                solutions.keep(model, guess)
            return better
        guess = mixer.next(guess, better.starting)
    raise InputError("matches last too long under these rules to be solved; lower the goal")


def _improve(model: Model, starting: Floats) -> Solution:
    goal, gains = model.goal, dict(model.gains)
    nothing = gains.pop(0, 0.0)
    # The chance of a seat that has just passed the dice, by its bank and the rival's.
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
        choosing[reached] = np.maximum(rolls / (1 - nothing), passing[reached])
        rolling.append(rolls + nothing * choosing[reached] if nothing else rolls)
        choosing.pop(reached + max(gains), None)
    rolling.reverse()
    return Solution(np.array([rolls[-1] for rolls in rolling]), rolling)


class _Mixer:
    """Anderson acceleration: the next guess is the blend of recent ones with the least error.

    A bank can be lost, so matches can be long, and plain iteration creeps.
    """

    def __init__(self, size: int) -> None:
        self._results = np.zeros((_MEMORY, size))
        self._errors = np.zeros((_MEMORY, size))
        self._passes = 0

    def next(self, guess: Floats, result: Floats) -> Floats:
        slot = self._passes % _MEMORY
        self._results[slot], self._errors[slot] = result.ravel(), (result - guess).ravel()
        self._passes += 1
        results, errors = self._results[: self._passes], self._errors[: self._passes]
        overlaps = errors @ errors.T
        steadied = overlaps + 1e-10 * np.diag(overlaps.diagonal())
        weights = np.linalg.solve(steadied, np.ones(len(errors)))
        blend: Floats = (weights / weights.sum()) @ results
        return blend.reshape(guess.shape).clip(0, 1)
