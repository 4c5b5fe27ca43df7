"""The `perfect` bot for two seats, and the winning chances that analysis uses.

Both look up the solution that `solver` computes by backward induction.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from croupier import Bot, Choice, Faces, InputError, Roll, Ruleset, Turn, Values
from croupier_dice.ship_captain_crew.best_mean import means_of
from croupier_dice.ship_captain_crew.model import Next, Stage, model_of
from croupier_dice.ship_captain_crew.rules import ShipCaptainCrew


class ShipValues(Values):
    """Each seat's chance of winning, if both play optimally from the current position."""

    def __init__(self, ruleset: Ruleset) -> None:
        super().__init__(ruleset)
        if ruleset.seats != 2:
            raise InputError("the game is solved only for two seats")
        from croupier_dice.ship_captain_crew.solver import Solution  # NumPy is slow to import.

        self._model = model_of(ruleset)
        self._means = means_of(self._model)
        self._solution = Solution(self._model, ruleset.options["rounds"])

    def chances(self, game: ShipCaptainCrew, waiting: Roll | Choice) -> Sequence[float]:
        return self._by_seat(game, Stage.of(game, choosing=isinstance(waiting, Choice)))

    def after_roll(
        self, game: ShipCaptainCrew, rolls: Sequence[Faces]
    ) -> Sequence[Sequence[float]]:
        stage = Stage.of(game, choosing=False)
        after = {each: self._by_seat(game, each) for each in self._model.chances[stage]}
        steps = self._model.steps[stage]
        return [after[steps[faces]] for faces in rolls]

    def best(self, turn: Turn) -> str:
        """Return the action with the best winning chance, breaking ties by expected score."""
        steps = self._model.steps[Stage.of(turn.view, choosing=True)]

        def merit(action: str) -> tuple[float, float]:
            chance = self._by_seat(turn.view, steps[action])[turn.seat]
            return round(chance, 12), self._means[steps[action]]

        return max(turn.legal, key=merit)

    def _by_seat(self, position: Any, at: Next) -> tuple[float, float]:
        """Return both seats' winning chances at stage `at`. `position` is a game or a view."""
        seat = position.roller
        lead = position.totals[seat] - position.totals[1 - seat]
        chance = self._solution.chance(2 * (position.round - 1) + seat, at, lead)
        return (1 - chance, chance) if seat else (chance, 1 - chance)


def perfect(turn: Turn) -> str:
    """Plays optimally with two seats, for the greatest chance of beating an optimal rival."""
    return _solved(turn.ruleset).best(turn)


@lru_cache(maxsize=8)
def _solved(ruleset: Ruleset) -> ShipValues:
    try:
        return ShipValues(ruleset)
    except InputError as error:
        raise InputError(f"{error}; try `best-mean` or `search`") from None


PERFECT = Bot("perfect", perfect, ShipCaptainCrew.id, prepare=_solved)
