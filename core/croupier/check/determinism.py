"""Checking that a match depends on its steps and on nothing else."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from cProfile import Profile
from pathlib import Path
from random import Random
from types import FrameType
from typing import NamedTuple

from croupier.check.checked_state import (
    CheckedState,
    Observation,
    describe_difference,
    describe_observer,
)
from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.engine.state import Event
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Roll, faces_of

# How many steps are played on a copy before checking that its original has not changed.
_COPY_STEPS = 12

_REPEAT = (
    "the same steps gave two different matches: {}. Set up the whole state in `start`, change"
    " nothing in `view` or `text`, and read no clock"
)
_COPY = (
    "a copy of the state is not independent of its original: {}. Keep the whole state in"
    " attributes of the game, with no lambda inside another object"
)


class _Snapshot(NamedTuple):
    """What a match looks like after a step: what comes next, the new events, and observations."""

    waiting: str
    new_events: list[Event]
    observations: dict[int | None, Observation]


def check_randomness(ruleset: Ruleset, steps: Sequence[ScriptedStep]) -> None:
    """Play the steps, and raise DefectError if the game draws a random number of its own."""
    with _watching_for_randomness() as places:
        checked = CheckedState(ruleset)
        remaining = checked.follow(steps)
        while not places and next(remaining, None):
            pass
    if places:
        reason = f"the game draws a random number ({places[0]}). Return a Roll instead"
        raise DefectError(Check.RANDOMNESS, reason, checked.steps)


def check_repeat(ruleset: Ruleset, steps: Sequence[ScriptedStep]) -> None:
    """Check that the same steps give the same match, when replayed and on copies of the state."""
    first = CheckedState(ruleset)
    snapshots = [_snapshot(first, first.observers)]
    snapshots += [_snapshot(first, _observers_to_sample(first)) for _ in first.follow(steps)]
    snapshots[-1] = _snapshot(first, first.observers)

    # A league builds a view only when a bot reads it, so the game must not rely on `view` being
    # called. This second match therefore builds no view until the end.
    second = CheckedState(ruleset)
    for step, snapshot in zip(first.steps, snapshots, strict=False):
        _expect(second, snapshot._replace(observations={}), Check.REPEAT, _REPEAT)
        second.take(step.value)
    _expect(second, snapshots[-1], Check.REPEAT, _REPEAT)

    _check_copies(CheckedState(ruleset), first.steps, snapshots)


def _check_copies(
    original: CheckedState, steps: Sequence[ScriptedStep], snapshots: Sequence[_Snapshot]
) -> None:
    """Check that a copy plays like its original, and that playing it leaves the original alone."""
    seen_methods: set[object] = set()
    for at, step in enumerate(steps):
        _expect(original, snapshots[at], Check.REPEAT, _REPEAT)
        # Copy the first time that each `then` method is awaited, and half way through the match.
        if (method := _waiting_method(original)) not in seen_methods or at == len(steps) // 2:
            seen_methods.add(method)
            before, clone = _snapshot(original, original.observers), original.copy()
            for ahead in range(at, min(at + _COPY_STEPS, len(steps))):
                clone.take(steps[ahead].value)
                _expect(clone, snapshots[ahead + 1], Check.COPY, _COPY)
            if difference := _difference(original, before):
                raise DefectError(Check.COPY, _COPY.format(difference), clone.steps)
        original.take(step.value)


def _waiting_method(checked: CheckedState) -> object:
    then = getattr(checked.state.waiting, "then", None)
    return getattr(getattr(then, "func", then), "__code__", None)


def _observers_to_sample(checked: CheckedState) -> list[int | None]:
    """Pick who to observe after this step: any seat that must choose, and one other in rotation.

    Observing everyone after every step would take most of the check's time.
    """
    wait = checked.state.waiting
    next_in_turn = checked.observers[len(checked.steps) % len(checked.observers)]
    return [wait.seat, next_in_turn] if isinstance(wait, Choice) else [next_in_turn]


def _snapshot(checked: CheckedState, observers: Sequence[int | None]) -> _Snapshot:
    match wait := checked.state.waiting:
        case Roll(seat, dice, sides=sides):
            waiting = f"seat {seat} to roll {dice} of {list(faces_of(sides))}"
        case Choice(seat, legal):
            waiting = f"seat {seat} to play one of {', '.join(legal)}"
        case _:
            waiting = f"the end, with places {wait.places} and scores {wait.scores}"
    return _Snapshot(
        waiting, checked.new_events, {seat: checked.observe(seat) for seat in observers}
    )


def _expect(checked: CheckedState, snapshot: _Snapshot, check: Check, reason: str) -> None:
    if difference := _difference(checked, snapshot):
        raise DefectError(check, reason.format(difference), checked.steps)


def _difference(checked: CheckedState, earlier: _Snapshot) -> str | None:
    now = _snapshot(checked, list(earlier.observations))
    if now.waiting != earlier.waiting:
        return describe_difference("what comes next", earlier.waiting, now.waiting)
    for seat, observation in earlier.observations.items():
        if now.observations[seat] != observation:
            mismatch = checked.describe_mismatch(observation, now.observations[seat])
            return f"for {describe_observer(seat)}, {mismatch}"
    if now.new_events != earlier.new_events:
        return describe_difference("what happens", repr(earlier.new_events), repr(now.new_events))
    return None


@contextmanager
def _watching_for_randomness() -> Iterator[list[str]]:
    """Yield a list that collects the file and line of each call that draws a random number.

    A profiling hook detects calls of `os.urandom` and of the methods of any `random.Random`.
    """
    places: list[str] = []

    def watch(frame: FrameType | None, event: str, called: object) -> None:
        if event == "c_call" and (
            called is os.urandom or isinstance(getattr(called, "__self__", None), Random)
        ):
            while frame and frame.f_globals.get("__name__") in sys.stdlib_module_names:
                frame = frame.f_back
            if frame:
                places.append(f"{Path(frame.f_code.co_filename).name}, line {frame.f_lineno}")

    earlier = sys.getprofile()
    sys.setprofile(watch)
    try:
        yield places
    finally:
        if isinstance(earlier, Profile):  # A Profile is not callable, so it must reinstall itself.
            earlier.enable()
        else:
            sys.setprofile(earlier)
