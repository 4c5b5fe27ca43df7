"""Measuring the luck in a match, for use as a control variate.

A roll's luck is the chance of winning after it, minus the expected value of that chance over all of
the roll's outcomes. Its mean is zero however inaccurate the values are. Subtracting a match's luck
from its result therefore adds no bias, and with good values it removes much of the variance.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import mul
from random import Random

from croupier.analysis.chances import (
    LearnedValues,
    NoValuesError,
    chances_at_each,
    checked_chances,
    checked_step,
    find_values,
    predicts_scores,
    reporting_value_errors,
    steps_before_fault,
)
from croupier.engine.position import Position, is_outcome, random_faces
from croupier.engine.state import IllegalStepError
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.odds import odds_of
from croupier.rules.ruleset import Ruleset, RulesetInfo
from croupier.rules.values import Values
from croupier.rules.waits import Faces, Roll

_SAMPLED_OUTCOMES = 24
"""How many outcomes stand for a roll that has too many to value, which adds noise but no bias."""


def values_for_luck(host: Host, ruleset: Ruleset) -> Values | None:
    """Return values that measure what the ruleset is played for, or None if there are none."""
    is_for_score = ruleset.rank_by == "score"
    if is_for_score and ruleset.identity not in host.learned_values:
        return None
    try:
        values = find_values(host, ruleset)
    except NoValuesError:
        return None
    if predicts_scores(values) != is_for_score:
        raise InputError(
            f"the values of {ruleset} predict {values.ruleset.rank_by};"
            f" learn them again with --rank-by {ruleset.rank_by}"
        )
    return values


def luck_of(values: Values, replay: Replay) -> tuple[float, ...]:
    """Return each seat's total luck, in the values' unit, over the rolls before the first fault."""
    luck, rng = [0.0] * replay.seats, Random(replay.match)
    with reporting_value_errors(values.ruleset):
        position = Position.start(values.ruleset)
        for step in () if replay.void else steps_before_fault(replay):
            value = checked_step(position, step)
            if isinstance(roll := position.waiting, Roll) and not isinstance(value, str):
                for seat, gain in enumerate(_roll_luck(values, position, roll, value, rng)):
                    luck[seat] += gain
            position = position.after(value)
        return tuple(map(float, checked_chances(luck, replay.seats)))


def luck_by_side(ruleset: RulesetInfo, luck: Sequence[float]) -> list[float]:
    """Combine partners' luck as their results are: win shares add up, and scores are averaged."""
    if ruleset.rank_by == "score":
        return ruleset.mean_by_side(luck)
    return [sum(luck[seat] for seat in seats) for seats in ruleset.sides]


def _roll_luck(
    values: Values, position: Position, roll: Roll, faces: Faces, rng: Random
) -> list[float]:
    chance_of = _outcomes(roll, rng, lists_all=not isinstance(values, LearnedValues))
    if faces not in chance_of:
        if not is_outcome(roll, faces):
            raise IllegalStepError(f"seat {roll.seat} rolled faces that its dice do not have")
        chance_of = {**chance_of, faces: 0.0}
    rolls = tuple(chance_of)
    after = values.after_roll(position.game, rolls)
    if after is None:
        after = chances_at_each(values, (position.copy().after(each) for each in rolls))
    elif len(after) != len(rolls):
        raise ValueError(f"`after_roll` gave {len(after)} answers for {len(rolls)} rolls")
    checked_chances(after[0], position.ruleset.seats)
    actual = rolls.index(faces)
    return [
        seat[actual] - sum(map(mul, seat, chance_of.values())) for seat in zip(*after, strict=True)
    ]


def _outcomes(roll: Roll, rng: Random, *, lists_all: bool) -> Mapping[Faces, float]:
    """Return a roll's outcomes and their chances, or else an unbiased sample of them."""
    try:
        chance_of = odds_of(roll)
    except InputError:
        drawn = [random_faces(roll, rng) for _ in range(_SAMPLED_OUTCOMES)]
    else:
        if lists_all or len(chance_of) <= _SAMPLED_OUTCOMES:
            return chance_of
        # Systematic sampling spreads the sample evenly over the outcomes.
        outcomes, edges, offset = (
            list(chance_of),
            list(accumulate(chance_of.values())),
            rng.random(),
        )
        points = [(index + offset) / _SAMPLED_OUTCOMES for index in range(_SAMPLED_OUTCOMES)]
        drawn = [outcomes[bisect(edges, point, hi=len(edges) - 1)] for point in points]
    return {faces: count / _SAMPLED_OUTCOMES for faces, count in Counter(drawn).items()}
