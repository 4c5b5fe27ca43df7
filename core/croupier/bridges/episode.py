"""What the bridges add to a State: a step limit, payoffs, and random rolls."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from croupier.engine.state import State
from croupier.errors import InputError, match_name
from croupier.match.settings import MatchSettings
from croupier.rules.result import checked_result, result_so_far, win_shares
from croupier.rules.waits import Choice, Result

Payoff: TypeAlias = Callable[[Result], list[float]]


def result_of(state: State) -> Result | None:
    """Return the result if the match is over or at the default step limit, and otherwise None."""
    if isinstance(state.waiting, Result):
        return state.waiting
    if state.steps_taken >= MatchSettings.step_limit:
        return checked_result(result_so_far(state.game), state.ruleset)
    return None


def next_choice(state: State, rng: Random) -> Choice | None:
    """Roll at random until a seat must choose. Return the Choice, or None if the match ends."""
    while result_of(state) is None:
        if isinstance(state.waiting, Choice):
            return state.waiting
        state.random_step(rng)
    return None


def find_payoff(name: str) -> Payoff:
    """Return the payoff function `win` or `score`. With several seats, both are zero-sum."""
    payoffs = {"win": _by_win, "score": _by_score}
    return payoffs[match_name("payoff", name, payoffs)]


def _by_win(result: Result) -> list[float]:
    seats = len(result.places)
    return [(seats * share - 1) / max(seats - 1, 1) for share in win_shares(result)]


def _by_score(result: Result) -> list[float]:
    if (scores := result.scores) is None:
        raise InputError('this game keeps no score; use payoff="win"')
    mean = sum(scores) / len(scores) if len(scores) > 1 else 0.0
    return [score - mean for score in scores]
