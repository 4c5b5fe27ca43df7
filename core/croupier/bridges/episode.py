"""What the bridges add to a State: a step limit, payoffs, and dice of their own."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from croupier.engine.state import State
from croupier.errors import InputError, match_name
from croupier.match.settings import MatchSettings
from croupier.rules.result import checked_result, result_so_far, win_shares
from croupier.rules.waits import Choice, Result, Roll, faces_of

Payoff: TypeAlias = Callable[[Result], list[float]]


def result_of(state: State) -> Result | None:
    """Return the result, if the match is over or has run into a league's usual step limit."""
    if isinstance(state.waiting, Result):
        return state.waiting
    if state.steps_taken >= MatchSettings.step_limit:
        return checked_result(result_so_far(state.game), state.ruleset.seats)
    return None


def next_choice(state: State, rng: Random) -> Choice | None:
    """Roll until a seat must choose. None if the match ends first."""
    while result_of(state) is None:
        if not isinstance(wait := state.waiting, Roll):
            assert isinstance(wait, Choice)
            return wait
        state.roll(rng.choices(faces_of(wait.sides), k=wait.dice))
    return None


def find_payoff(name: str) -> Payoff:
    """Find a way to reward the seats. With several seats, the rewards always sum to zero."""
    payoffs = {"win": _by_win, "score": _by_score}
    return payoffs[match_name("payoff", name, payoffs)]


def _by_win(result: Result) -> list[float]:
    seats = len(result.places)
    return [(seats * share - 1) / max(seats - 1, 1) for share in win_shares(result)]


def _by_score(result: Result) -> list[float]:
    if (scores := result.scores) is None:
        raise InputError('this game keeps no score; use payoff="win"')
    par = sum(scores) / len(scores) if len(scores) > 1 else 0.0
    return [score - par for score in scores]
