"""Checking a replay against the rules, and its dice against the secret."""

import math
from typing import NamedTuple

from croupier.engine.dice import DiceStream, Secret, deal_for
from croupier.engine.faults import Cause, Fault
from croupier.engine.state import IllegalStepError, State
from croupier.engine.steps import Chose, Rolled
from croupier.errors import describe_error
from croupier.replays.replay import Replay
from croupier.rules.result import final_result, result_so_far
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Result, Roll, Wait
from croupier.text import spaced

NOT_DETERMINISTIC = (
    "does not play the same way twice; its code must take all of its chance from `Roll`,"
    " and keep nothing between matches"
)


class Discrepancy(NamedTuple):
    """The first thing that is wrong with a replay. A wrong ending has the last step's number."""

    step: int
    reason: str


def verify(replay: Replay, ruleset: Ruleset, secret: Secret | None = None) -> Discrepancy | None:
    """Play the steps through the rules again. A void match has only its steps to check."""
    number = 0
    try:
        state = State(ruleset)
        luck = secret and _Luck(secret, replay)
        for number, step in enumerate(replay.steps, 1):
            wait = state.waiting
            state.apply(step)
            if luck:
                luck.check(number, step, wait)
        if not replay.void:
            _check_ending(replay, state)
        elif replay.places or isinstance(state.waiting, Result):
            raise IllegalStepError("the match is called void, but it has a result")
    except IllegalStepError as error:
        return Discrepancy(number, str(error))
    except Exception as error:
        if replay.void and not replay.places and number == len(replay.steps):
            return None
        return Discrepancy(number, f"the game's code failed: {describe_error(error)}")
    return None


def check_deal(replay: Replay, due: int) -> Discrepancy | None:
    """Make sure that a league's match was dealt the dice that it was due, and not luckier ones."""
    forfeits = sum(fault.cause is Cause.SUSPENSION for fault in replay.faults)
    if replay.deal == deal_for(due, forfeits):
        return None
    return Discrepancy(0, f"it has deal {replay.deal}, which is not its own")


class _Luck:
    """Everything in a match that follows from the secret: the dice, and the stand-ins' choices."""

    def __init__(self, secret: Secret, replay: Replay) -> None:
        self._dice = DiceStream(secret, replay.deal or 0, replay.seats)
        self._stand_in_from = {fault.seat: fault.step for fault in replay.faults}

    def check(self, number: int, step: Rolled | Chose, wait: Wait) -> None:
        if isinstance(step, Rolled) and isinstance(wait, Roll):
            if step.faces != (dealt := self._dice.roll(step.seat, wait.dice, wait.sides)):
                raise IllegalStepError(
                    f"the secret gives {spaced(dealt)}, not {spaced(step.faces)}"
                )
        elif isinstance(step, Chose) and isinstance(wait, Choice):
            chosen = wait.legal[self._dice.seed(step.seat) % len(wait.legal)]
            if number >= self._stand_in_from.get(step.seat, math.inf) and step.action != chosen:
                raise IllegalStepError(f"the stand-in plays `{chosen}`, not `{step.action}`")


def _check_ending(replay: Replay, state: State) -> None:
    ending, is_over = state.waiting, isinstance(state.waiting, Result)
    if replay.stopped_at:
        if is_over or replay.stopped_at != len(replay.steps):
            raise IllegalStepError(f"the match was not stopped at a limit of {replay.stopped_at}")
        ending = result_so_far(state.game)
    elif not is_over:
        raise IllegalStepError(f"the steps end, but the rules expect {state.expecting()}")
    for fault in replay.faults:
        if not _is_possible(fault, replay):
            raise IllegalStepError(f"seat {fault.seat} cannot have faulted at step {fault.step}")
    result = final_result(ending, replay.seats, {fault.seat for fault in replay.faults})
    for what, ruled, written in (
        ("places", result.places, replay.places),
        ("scores", result.scores, replay.scores),
    ):
        if ruled != written:
            raise IllegalStepError(
                f"the {what} are {spaced(ruled or ['none'])}, not {spaced(written or ['none'])}"
            )


def _is_possible(fault: Fault, replay: Replay) -> bool:
    if fault.cause is Cause.SUSPENSION:
        return fault.step == 0 and fault.seat < replay.seats
    step = replay.steps[fault.step - 1] if 1 <= fault.step <= len(replay.steps) else None
    return isinstance(step, Chose) and step.seat == fault.seat
