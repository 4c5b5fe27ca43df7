"""Checking that a bot can look ahead in a game, with `turn.sample()`."""

from random import Random

from croupier.check.checked_state import CheckedState
from croupier.check.defect import Check, DefectError
from croupier.errors import InputError, describe_error
from croupier.lookahead.sampler import GAME_GUESSES, Sampler
from croupier.lookahead.worlds import Knowledge
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice

_LONGEST_WAY = 200


def why_no_sample(ruleset: Ruleset, rng: Random) -> str | None:
    """Sample a world at a random decision, and say why if none can be found.

    That is no defect, as the game can still be played. It is one if the game's own sampler fails.
    """
    checked, decisions = CheckedState(ruleset), []
    while not checked.is_over and len(checked.steps) < _LONGEST_WAY:
        if isinstance(wait := checked.state.waiting, Choice):
            decisions.append((checked.state.copy(), wait.seat, len(checked.steps)))
        checked.take(checked.random_value(rng))
    if not decisions:
        return None
    state, seat, length = rng.choice(decisions)
    try:
        sampler = Sampler(Knowledge.of(state, seat))
        if problem := _problem_with_own_guesses(sampler, seat, rng):
            raise DefectError(Check.SAMPLE, problem, checked.steps[:length])
        sampler.sample(rng)
    except InputError as error:
        return str(error)
    return None


def _problem_with_own_guesses(sampler: Sampler, seat: int, rng: Random) -> str | None:
    try:
        world = sampler.guessed_by_game(rng)
    except Exception as error:
        return f"`guess_hidden_steps` failed for seat {seat}: {describe_error(error)}"
    if world is None or world.state:
        return None
    return (
        f"none of {GAME_GUESSES} answers from `guess_hidden_steps` had a possible value for each"
        f" hidden step, and agreed with what seat {seat} knows"
    )
