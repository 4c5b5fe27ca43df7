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

# How far a copy is played on, before its original is looked at again.
_COPY_STEPS = 12

_REPEAT = (
    "the same steps gave two different matches: {}. Set up the whole state in `start`, change"
    " nothing in `view` or `text`, and read no clock"
)
_COPY = (
    "a copy of the state is not independent of its original: {}. Keep the whole state in"
    " attributes of the game, with no lambda among them"
)


class _Moment(NamedTuple):
    waiting: str
    news: list[Event]
    sights: dict[int | None, Observation]


def check_randomness(ruleset: Ruleset, moves: Sequence[ScriptedStep]) -> None:
    """Watch for any call that draws a random number."""
    with _watching_for_randomness() as places:
        checked = CheckedState(ruleset)
        steps = checked.follow(moves)
        while not places and next(steps, None):
            pass
    if places:
        reason = f"the game draws a random number ({places[0]}). Return a Roll in its place"
        raise DefectError(Check.RANDOMNESS, reason, checked.moves)


def check_repeat(ruleset: Ruleset, moves: Sequence[ScriptedStep]) -> None:
    """Play the steps, and then play them again: once as they are, and once copying the state."""
    first = CheckedState(ruleset)
    moments = [_moment(first, first.onlookers)]
    moments += [_moment(first, _sample(first)) for _ in first.follow(moves)]
    moments[-1] = _moment(first, first.onlookers)

    # A league builds a view only for a bot that looks, so here nobody looks until the end.
    second = CheckedState(ruleset)
    for move, moment in zip(first.moves, moments, strict=False):
        _expect(second, moment._replace(sights={}), Check.REPEAT, _REPEAT)
        second.take(move.value)
    _expect(second, moments[-1], Check.REPEAT, _REPEAT)

    _check_copies(CheckedState(ruleset), first.moves, moments)


def _check_copies(
    original: CheckedState, moves: Sequence[ScriptedStep], moments: Sequence[_Moment]
) -> None:
    met: set[object] = set()
    for at, move in enumerate(moves):
        _expect(original, moments[at], Check.REPEAT, _REPEAT)
        # Copy wherever a new method is waiting, and half way.
        if (method := _waiting_method(original)) not in met or at == len(moves) // 2:
            met.add(method)
            before, twin = _moment(original, original.onlookers), original.copy()
            for ahead in range(at, min(at + _COPY_STEPS, len(moves))):
                twin.take(moves[ahead].value)
                _expect(twin, moments[ahead + 1], Check.COPY, _COPY)
            if difference := _difference(original, before):
                raise DefectError(Check.COPY, _COPY.format(difference), twin.moves)
        original.take(move.value)


def _waiting_method(checked: CheckedState) -> object:
    then = getattr(checked.state.waiting, "then", None)
    return getattr(getattr(then, "func", then), "__code__", None)


def _sample(checked: CheckedState) -> list[int | None]:
    """Looking for everyone at every step would cost most of the time, so take turns."""
    wait = checked.state.waiting
    next_in_turn = checked.onlookers[len(checked.moves) % len(checked.onlookers)]
    return [wait.seat, next_in_turn] if isinstance(wait, Choice) else [next_in_turn]


def _moment(checked: CheckedState, onlookers: Sequence[int | None]) -> _Moment:
    match wait := checked.state.waiting:
        case Roll(seat, dice, sides=sides):
            waiting = f"seat {seat} to roll {dice} of {list(faces_of(sides))}"
        case Choice(seat, legal):
            waiting = f"seat {seat} to play one of {', '.join(legal)}"
        case _:
            waiting = f"the end, with places {wait.places} and scores {wait.scores}"
    return _Moment(waiting, checked.news, {seat: checked.sight(seat) for seat in onlookers})


def _expect(checked: CheckedState, moment: _Moment, check: Check, reason: str) -> None:
    if difference := _difference(checked, moment):
        raise DefectError(check, reason.format(difference), checked.moves)


def _difference(checked: CheckedState, then: _Moment) -> str | None:
    now = _moment(checked, list(then.sights))
    if now.waiting != then.waiting:
        return describe_difference("what comes next", then.waiting, now.waiting)
    for seat, sight in then.sights.items():
        if now.sights[seat] != sight:
            return f"for {describe_observer(seat)}, {checked.contrast(sight, now.sights[seat])}"
    if now.news != then.news:
        return describe_difference("what happens", repr(then.news), repr(now.news))
    return None


@contextmanager
def _watching_for_randomness() -> Iterator[list[str]]:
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
        if isinstance(earlier, Profile):  # It is not a function, and installs itself.
            earlier.enable()
        else:
            sys.setprofile(earlier)
