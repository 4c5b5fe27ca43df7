"""Measuring how much each of a seat's decisions lost, by the game's values."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from croupier.analysis.chances import (
    LearnedValues,
    chances_at_each,
    checked_step,
    predicts_scores,
    reporting_value_errors,
    steps_before_fault,
)
from croupier.engine.position import Position
from croupier.engine.state import State
from croupier.engine.steps import Chose
from croupier.errors import InputError
from croupier.lookahead.sampler import Sampler
from croupier.lookahead.worlds import Knowledge
from croupier.replays.replay import Replay
from croupier.rules.values import Values
from croupier.rules.waits import Choice

_ROUNDING_TOLERANCE = 1e-9
_WORLDS = 16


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

    Values see the whole position, which is unfair to a seat from which steps are hidden. Learned
    values are then averaged over worlds that agree with what it knew. With other values, or if no
    world can be found, the entry for the decision is None.
    """
    decisions, rng = [], Random(replay.match)
    with reporting_value_errors(values.ruleset):
        state = State(values.ruleset)
        for number, step in enumerate(steps_before_fault(replay), 1):
            if isinstance(step, Chose) and step.seat == seat:
                checked_step(state.position, step)
                worlds = _worlds(values, state, seat, rng)
                decisions.append(_judge(values, worlds, number, step) if worlds else None)
            state.apply(step)
    return decisions


def _worlds(values: Values, state: State, seat: int, rng: Random) -> list[Position]:
    if state.hides_nothing_from(seat):
        return [state.position]
    if not isinstance(values, LearnedValues):
        return []
    try:
        sampler = Sampler(Knowledge.of(state, seat))
        return [sampler.sample(rng).position for _ in range(_WORLDS)]
    except InputError:
        return []


def _judge(values: Values, worlds: Sequence[Position], number: int, step: Chose) -> JudgedDecision:
    ruleset, _, wait = worlds[0]
    assert isinstance(wait, Choice)
    side = ruleset.sides[ruleset.side_of[step.seat]]
    weight = 1 / len(worlds) / (len(side) if predicts_scores(values) else 1)
    chances: dict[str, float] = {}
    for action in wait.legal:
        after = chances_at_each(values, (world.copy().after(action) for world in worlds))
        chances[action] = weight * float(sum(each[seat] for each in after for seat in side))
    best = max(chances, key=chances.__getitem__)
    noise = values.noise if isinstance(values, LearnedValues) else 0
    if chances[best] - chances[step.action] < max(noise, _ROUNDING_TOLERANCE):
        best = step.action
    return JudgedDecision(number, str(step.action), chances[step.action], str(best), chances[best])
