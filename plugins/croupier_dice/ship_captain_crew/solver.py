"""Solves two-seat Ship, Captain, Mate and Crew by backward induction from the last turn.

A position is a turn's number, a stage of that turn, and the roller's lead. Each stage has an array
of winning chances, with an entry for every possible lead.
"""

import numpy as np

from croupier import InputError
from croupier_dice.ship_captain_crew.model import Model, Next
from croupier_dice.solutions import Floats

_MAX_CHANCES = 10_000_000


class Solution:
    """The roller's chance of winning when both seats play optimally. A tie is half a win."""

    def __init__(self, model: Model, rounds: int) -> None:
        ends = {
            to for steps in model.steps.values() for to in steps.values() if isinstance(to, int)
        }
        self._max_lead = rounds * (max(0, *ends) - min(0, *ends))
        if 2 * rounds * (len(model.steps) + len(ends)) * 2 * self._max_lead > _MAX_CHANCES:
            raise InputError("there are too many rounds to solve; lower `rounds`")
        leads = np.arange(-self._max_lead, self._max_lead + 1)
        ending: Floats = (np.sign(leads) + 1) / 2
        self._turns: list[dict[Next, Floats]] = []
        for _ in range(2 * rounds):
            chances: dict[Next, Floats] = {
                points: ending.take(self._max_lead + leads + points, mode="clip") for points in ends
            }
            for stage, steps in model.steps.items():
                if stage.choosing:
                    chances[stage] = np.max([chances[each] for each in steps.values()], axis=0)
                else:
                    successors = model.chances[stage].items()
                    chances[stage] = np.sum([p * chances[each] for each, p in successors], axis=0)
            self._turns.insert(0, chances)
            ending = 1 - chances[stage][::-1]

    def chance(self, turn: int, at: Next, lead: int) -> float:
        """Return the roller's chance of winning at stage `at` of a turn.

        `turn` counts both seats' turns from 0, and `lead` is the roller's lead when that turn
        began.
        """
        return self._turns[turn][at].item(self._max_lead + lead)
