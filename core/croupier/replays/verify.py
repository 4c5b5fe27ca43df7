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
    """The first error found in a replay. An error in the result has the last step's number."""

    step: int
    reason: str


def verify(replay: Replay, ruleset: Ruleset, secret: Secret | None = None) -> Discrepancy | None:
    """Play a replay through the rules again, and return the first discrepancy, or None.

    With a `secret`, also check the dice and the stand-ins' choices. A void match has no result, so
    only its steps are checked.
    """
    number = 0
    try:
        state = State(ruleset)
        dice_checker = secret and _DiceChecker(secret, replay)
        for number, step in enumerate(replay.steps, 1):
            wait = state.waiting
            state.apply(step)
            if dice_checker:
                dice_checker.check(number, step, wait)
        if not replay.void:
            _check_ending(replay, state)
        elif replay.places or isinstance(state.waiting, Result):
            raise IllegalStepError("the match is marked as void, but it has a result")
    except IllegalStepError as error:
        return Discrepancy(number, str(error))
    except Exception as error:
        if replay.void and not replay.places and number == len(replay.steps):
            return None
        return Discrepancy(number, f"the game's code failed: {describe_error(error)}")
    return None


def check_deal(replay: Replay, due: int) -> Discrepancy | None:
    """Check that a league's match used the deal `due`, so that nobody picked luckier dice."""
    forfeits = sum(fault.cause is Cause.SUSPENSION for fault in replay.faults)
    if replay.deal == deal_for(due, forfeits):
        return None
    return Discrepancy(0, f"it has deal {replay.deal}, which is not the deal that it was due")


class _DiceChecker:
    """Checks the steps that the secret decides: the rolls, and the choices of stand-ins."""

    def __init__(self, secret: Secret, replay: Replay) -> None:
        self._dice = DiceStream(secret, replay.deal or 0, replay.seats)
        self._stand_in_from = {fault.seat: fault.step for fault in replay.faults}

    def check(self, number: int, step: Rolled | Chose, wait: Wait) -> None:
        if isinstance(step, Rolled) and isinstance(wait, Roll):
            if step.faces != (dealt := self._dice.outcome(wait)):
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
        if not _is_possible_fault(fault, replay):
            raise IllegalStepError(f"seat {fault.seat} cannot have faulted at step {fault.step}")
    result = final_result(ending, state.ruleset, {fault.seat for fault in replay.faults})
    for what, expected, recorded in (
        ("places", result.places, replay.places),
        ("scores", result.scores, replay.scores),
    ):
        if expected != recorded:
            raise IllegalStepError(
                f"the {what} are {spaced(expected or ['none'])}, not {spaced(recorded or ['none'])}"
            )


def _is_possible_fault(fault: Fault, replay: Replay) -> bool:
    """Tell whether a fault is at a choice by its own seat or, for a suspension, at step 0."""
    if fault.cause is Cause.SUSPENSION:
        return fault.step == 0 and fault.seat < replay.seats
    step = replay.steps[fault.step - 1] if 1 <= fault.step <= len(replay.steps) else None
    return isinstance(step, Chose) and step.seat == fault.seat
