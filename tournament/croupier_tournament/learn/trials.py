"""Measuring values on matches that they were not fitted to."""

import math
import time
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from croupier.analysis.chances import LearnedValues, final_values
from croupier.analysis.luck import luck_of
from croupier.replays.replay import Replay
from croupier.rules.waits import Choice, Result
from croupier_tournament.learn.self_play import positions_of
from croupier_tournament.standings.control_variate import variance_ratio
from croupier_tournament.standings.ratings import Z95

_MOST_DECISIONS, _FEWEST_DECISIONS = 4000, 30
_HIGHEST_RELIABILITY = 0.95


class LuckTrial(NamedTuple):
    """How many times fewer matches are needed with luck taken out, and what that costs."""

    saving: float | None
    seconds_a_match: float


class ActionTrial(NamedTuple):
    """How well values tell the actions of a decision apart."""

    decisions: int
    reliability: float | None = None
    """The share of the predicted differences that came true."""
    interval: tuple[float, float] | None = None
    noise: float = 0.0
    """The standard error of a predicted difference between two actions."""


def try_on_luck(values: LearnedValues, replays: Sequence[Replay]) -> LuckTrial:
    """Take the luck out of some matches, and compare the variance of their results."""
    began = time.perf_counter()
    luck = np.array([luck_of(values, replay) for replay in replays])
    seconds = (time.perf_counter() - began) / len(replays)
    results = np.array([_result(values, replay) for replay in replays])
    return LuckTrial(variance_ratio(results, results - luck), seconds)


def try_on_actions(values: LearnedValues, replays: Iterable[Replay]) -> ActionTrial:
    """Compare what values predict of an explorer's random actions with how its matches ended.

    The actions were drawn at random, so this is a randomised experiment. Each gain is measured from
    the mean value of the legal actions. The reliability is the slope of real on predicted gains.
    """
    pairs = (pair for replay in replays for pair in _gains(values, replay))
    predicted, real = np.array([*islice(pairs, _MOST_DECISIONS)]).reshape(-1, 2).T
    if len(predicted) < _FEWEST_DECISIONS or not (squares := float(predicted @ predicted)):
        return ActionTrial(len(predicted))
    slope = float(predicted @ real) / squares
    margin = Z95 * float(np.linalg.norm(predicted * (real - slope * predicted))) / squares
    # If errors are independent of the truth, their share of the predicted variance is 1 - slope.
    error_variance = (1 - min(max(slope, 0), _HIGHEST_RELIABILITY)) * squares / len(predicted)
    interval = slope - margin, slope + margin
    return ActionTrial(len(predicted), slope, interval, math.sqrt(2 * error_variance))


def _gains(values: LearnedValues, replay: Replay) -> Iterable[tuple[float, float]]:
    for position, explored in positions_of(values.ruleset, replay):
        if explored is not None and isinstance(wait := position.waiting, Choice):
            after = values.estimates([position.copy().after(action) for action in wait.legal])
            own = [each[wait.seat] for each in after]
            mean, taken = sum(own) / len(own), own[wait.legal.index(explored)]
            yield taken - mean, _result(values, replay)[wait.seat] - mean


def _result(values: LearnedValues, replay: Replay) -> Sequence[float]:
    return final_values(values.ruleset.rank_by, Result(replay.places, replay.scores))
