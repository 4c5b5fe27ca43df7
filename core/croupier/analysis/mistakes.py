"""What a seat's decisions cost it, by the game's values."""

from typing import NamedTuple

from croupier.analysis.chances import (
    chances_at,
    checked_step,
    reporting_value_errors,
    steps_before_fault,
)
from croupier.engine.position import Position
from croupier.engine.state import State
from croupier.engine.steps import Chose
from croupier.replays.replay import Replay
from croupier.rules.values import Values
from croupier.rules.waits import Choice

_ROUNDING = 1e-9


class JudgedDecision(NamedTuple):
    """One choice, beside the best that was open. The chances are the chooser's, after each."""

    step: int
    action: str
    chance: float
    best: str
    best_chance: float

    @property
    def loss(self) -> float:
        """The winning chance that was given away."""
        return self.best_chance - self.chance


def judge_decisions(values: Values, replay: Replay, seat: int) -> list[JudgedDecision | None]:
    """Judge each of a seat's decisions before the first fault.

    Values see the whole position. So a decision that was made with any step hidden from the seat
    cannot be judged fairly, and is None.
    """
    decisions = []
    with reporting_value_errors(values.ruleset):
        state = State(values.ruleset)
        for number, step in enumerate(steps_before_fault(replay), 1):
            if isinstance(step, Chose) and step.seat == seat:
                is_fair = state.hides_nothing_from(seat)
                decisions.append(_weigh(values, state.position, number, step) if is_fair else None)
            state.apply(step)
    return decisions


def _weigh(values: Values, position: Position, number: int, step: Chose) -> JudgedDecision:
    checked_step(position, step)
    assert isinstance(position.waiting, Choice)
    chances: dict[str, float] = {
        action: float(chances_at(values, position.copy().after(action))[step.seat])
        for action in position.waiting.legal
    }
    best = max(chances, key=chances.__getitem__)
    if chances[best] - chances[step.action] < _ROUNDING:
        best = step.action
    return JudgedDecision(number, str(step.action), chances[step.action], str(best), chances[best])
