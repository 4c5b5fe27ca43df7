"""What the games' bots share: a `baseline` for games with no decisions, and a `prepare` hook."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from random import Random

from croupier import Choice, InputError, Result, Ruleset, State, Turn

_TRIAL_STEPS = 2000


def baseline(turn: Turn) -> str:
    """Takes the first legal action. The game has no choices unless a house rule adds one."""
    return turn.legal[0]


def knowing_only(*kinds: str) -> Callable[..., None]:
    """Make the `prepare` hook of a bot that knows only these kinds of action.

    The hook refuses a ruleset in which random play comes to a decision with none of them legal.
    """

    def prepare(ruleset: Ruleset, **parameters: object) -> None:
        if any(action.kind not in kinds for action in ruleset.actions):
            for choice in _random_decisions(ruleset):
                if not any(action.kind in kinds for action in choice.legal):
                    unknown = choice.legal[0].kind
                    raise InputError(f"it does not know the action `{unknown}`; try `random`")

    return prepare


def _random_decisions(ruleset: Ruleset) -> Iterator[Choice]:
    rng = Random(0)
    with suppress(Exception):  # A game that fails makes its matches void, and no bot is to blame.
        state = State(ruleset)
        for _ in range(_TRIAL_STEPS):
            if isinstance(state.waiting, Result):
                state = State(ruleset)
                continue
            if isinstance(state.waiting, Choice):
                yield state.waiting
            state.random_step(rng)
