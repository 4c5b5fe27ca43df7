"""Measuring how much winning chance each of a seat's decisions lost, by the game's values."""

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

_ROUNDING_TOLERANCE = 1e-9


class JudgedDecision(NamedTuple):
    """The action taken and the best legal one, each with the seat's winning chance after it."""

    step: int
    action: str
    chance: float
    best: str
    best_chance: float

    @property
    def loss(self) -> float:
        """The winning chance that was lost by not taking the best action."""
        return self.best_chance - self.chance


def judge_decisions(values: Values, replay: Replay, seat: int) -> list[JudgedDecision | None]:
    """Compare each of a seat's decisions before the first fault with the best action.

    Values see the whole position, so they cannot fairly judge a decision that was made while any
    step was hidden from the seat. The entry for such a decision is None.
    """
    decisions = []
    with reporting_value_errors(values.ruleset):
        state = State(values.ruleset)
        for number, step in enumerate(steps_before_fault(replay), 1):
            if isinstance(step, Chose) and step.seat == seat:
                is_fair = state.hides_nothing_from(seat)
                decisions.append(_judge(values, state.position, number, step) if is_fair else None)
            state.apply(step)
    return decisions


def _judge(values: Values, position: Position, number: int, step: Chose) -> JudgedDecision:
    checked_step(position, step)
    assert isinstance(position.waiting, Choice)
    chances: dict[str, float] = {
        action: float(chances_at(values, position.copy().after(action))[step.seat])
        for action in position.waiting.legal
    }
    best = max(chances, key=chances.__getitem__)
    if chances[best] - chances[step.action] < _ROUNDING_TOLERANCE:
        best = step.action
    return JudgedDecision(number, str(step.action), chances[step.action], str(best), chances[best])
