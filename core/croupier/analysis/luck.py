"""How much of a match was the dice.

A roll's luck is the winning chance after it, less the mean of that over every way it could fall.
That averages nothing whatever the values are, so taking it off a result leaves the mean alone.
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
from croupier.rules.odds import odds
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
    """Add up each seat's luck, in winning chance, over the rolls before the first fault."""
    luck = [0.0] * replay.seats
    with reporting_value_errors(values.ruleset):
        position = Position.start(values.ruleset)
        for step in () if replay.void else steps_before_fault(replay):
            move = checked_step(position, step)
            if isinstance(position.waiting, Roll):
                for seat, gain in enumerate(_roll_luck(values, position, position.waiting, move)):
                    luck[seat] += gain
            position = position.after(move)
        return tuple(map(float, checked_chances(luck, replay.seats)))


def _roll_luck(values: Values, position: Position, roll: Roll, faces: object) -> list[float]:
    try:
        chance_of = odds(roll.dice, roll.sides)
    except InputError:
        return []  # It falls in too many ways to average. Leaving its luck in biases nothing.
    if faces not in chance_of:
        raise IllegalStepError(f"seat {roll.seat} rolled faces that its dice do not have")
    rolls = tuple(chance_of)
    after = values.after_roll(position.game, rolls)
    if after is None:
        after = [chances_at(values, position.copy().after(each)) for each in rolls]
    elif len(after) != len(rolls):
        raise ValueError(f"`after_roll` gave {len(after)} answers for {len(rolls)} rolls")
    checked_chances(after[0], position.ruleset.seats)
    fell = rolls.index(faces)
    return [
        seat[fell] - sum(map(mul, seat, chance_of.values())) for seat in zip(*after, strict=True)
    ]
