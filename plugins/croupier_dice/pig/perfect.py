"""The `perfect` bot for two-seat Pig, and the winning chances that analysis uses.

Both look up the solution that `solver` computes by value iteration.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from croupier import Bot, Choice, Faces, InputError, Roll, Ruleset, Turn, Values
from croupier_dice.pig.model import model_of
from croupier_dice.pig.rules import HOLD, ROLL, Pig


class PigValues(Values):
    """Each seat's chance of winning, if both play optimally from the current position."""

    def __init__(self, ruleset: Ruleset) -> None:
        super().__init__(ruleset)
        model, self._effects = model_of(ruleset)
        from croupier_dice.pig.solver import solve  # NumPy is slow to import.

        self.solution = solve(model)

    def chances(self, game: Pig, waiting: Roll | Choice) -> Sequence[float]:
        seat = game.roller
        position = game.banks[seat], game.banks[1 - seat], game.turn_total
        chance = self.solution.roll(*position)
        if isinstance(waiting, Choice):
            chance = max(chance, self.solution.hold(*position))
        return (1 - chance, chance) if seat else (chance, 1 - chance)

    def after_roll(self, game: Pig, rolls: Sequence[Faces]) -> Sequence[Sequence[float]]:
        seat, roll, hold = game.roller, self.solution.roll, self.solution.hold
        bank, rival = game.banks[seat], game.banks[1 - seat]
        effects = [self._effects[faces] for faces in rolls]
        after = {}
        for effect in set(effects):
            if not isinstance(effect, int):
                chance = hold(bank if effect == "bust" else 0, rival, 0)
            elif bank + (total := game.turn_total + effect) < game.goal:
                chance = max(roll(bank, rival, total), hold(bank, rival, total))
            else:
                chance = 1.0
            after[effect] = (1 - chance, chance) if seat else (chance, 1 - chance)
        return [after[effect] for effect in effects]


def perfect(turn: Turn) -> str:
    """Plays two-seat Pig optimally, for the greatest chance of beating an optimal rival."""
    banks, solution = turn.view.banks, _solved(turn.ruleset).solution
    position = banks[turn.seat], banks[1 - turn.seat], turn.view.turn_total
    return ROLL if solution.roll(*position) > solution.hold(*position) else HOLD


@lru_cache(maxsize=32)
def _solved(ruleset: Ruleset) -> PigValues:
    try:
        return PigValues(ruleset)
    except InputError as error:
        raise InputError(f"{error}; try `baseline` or `search`") from None


PERFECT = Bot("perfect", perfect, Pig.id, prepare=_solved)
