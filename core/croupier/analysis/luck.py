"""Measuring the luck in a match, for use as a control variate.

A roll's luck is the chance of winning after it, minus the expected value of that chance over all of
the roll's outcomes. Its mean is zero however inaccurate the values are. Subtracting a match's luck
from its result therefore adds no bias, and with good values it removes much of the variance.
"""

from collections.abc import Callable
from functools import partial
from operator import mul
from typing import TypeAlias

from croupier.analysis.chances import (
    NoValuesError,
    chances_at,
    checked_chances,
    checked_step,
    find_values,
    reporting_value_errors,
    steps_before_fault,
)
from croupier.engine.position import Position
from croupier.engine.state import IllegalStepError
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.rules.odds import odds_of
from croupier.rules.ruleset import Ruleset
from croupier.rules.values import Values
from croupier.rules.waits import Roll

LuckMeter: TypeAlias = Callable[[Replay], tuple[float, ...]]


def luck_meter(host: Host, ruleset: Ruleset) -> LuckMeter | None:
    """Return a function from a replay to each seat's luck, or None if there are no values."""
    try:
        return partial(luck_of, find_values(host, ruleset))
    except NoValuesError:
        return None


def luck_of(values: Values, replay: Replay) -> tuple[float, ...]:
    """Return each seat's total luck, in winning chance, over the rolls before the first fault."""
    luck = [0.0] * replay.seats
    with reporting_value_errors(values.ruleset):
        position = Position.start(values.ruleset)
        for step in () if replay.void else steps_before_fault(replay):
            value = checked_step(position, step)
            if isinstance(position.waiting, Roll):
                for seat, gain in enumerate(_roll_luck(values, position, position.waiting, value)):
                    luck[seat] += gain
            position = position.after(value)
        return tuple(map(float, checked_chances(luck, replay.seats)))


def _roll_luck(values: Values, position: Position, roll: Roll, faces: object) -> list[float]:
    try:
        chance_of = odds_of(roll)
    except InputError:
        return []  # There are too many outcomes to average. Skipping the roll adds no bias.
    if faces not in chance_of:
        raise IllegalStepError(f"seat {roll.seat} rolled faces that its dice do not have")
    rolls = tuple(chance_of)
    after = values.after_roll(position.game, rolls)
    if after is None:
        after = [chances_at(values, position.copy().after(each)) for each in rolls]
    elif len(after) != len(rolls):
        raise ValueError(f"`after_roll` gave {len(after)} answers for {len(rolls)} rolls")
    checked_chances(after[0], position.ruleset.seats)
    actual = rolls.index(faces)
    return [
        seat[actual] - sum(map(mul, seat, chance_of.values())) for seat in zip(*after, strict=True)
    ]
