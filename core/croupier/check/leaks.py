"""Checking that a game leaks no hidden step, by a test of non-interference.

Two matches are played side by side, which differ in one hidden step. For as long as a seat's
history is the same in both, everything else that the seat is given must be the same too.
"""

from collections.abc import Sequence
from itertools import chain
from random import Random

from croupier.check.checked_state import CheckedState, describe_difference, describe_observer
from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.engine.state import Revealed, Taken, is_visible_to
from croupier.engine.steps import Step
from croupier.rules.action import Action
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll, faces_of

_LEAK = (
    "{} has not seen the step that differs, and yet {}. Leave it out, or show the step first with"
    " `reveal`"
)


def check_leaks(ruleset: Ruleset, steps: Sequence[ScriptedStep]) -> None:
    """Play the steps in two matches, and raise DefectError if a hidden step leaks.

    Where a step has an `instead` value, the second match takes that one.
    """
    first, second = CheckedState(ruleset), CheckedState(ruleset)
    unaware = first.observers
    displaced: Faces | Action = ()
    for step in first.follow(steps):
        value = step.value if step.instead is None else step.instead
        if step.instead is not None and not displaced:
            displaced = step.value
        if not second.allows(value):
            if second.is_over:
                return
            # The second match may have drawn this card already, as its `instead`. It then takes the
            # card that it passed over or, failing that, a random step.
            value = displaced if second.allows(displaced) else second.random_value(Random(0))
        second.take(value)
        if displaced:
            unaware = [seat for seat in unaware if _is_still_unaware(seat, first, second)]
            if not unaware:
                return


def _is_still_unaware(seat: int | None, first: CheckedState, second: CheckedState) -> bool:
    """Tell whether a seat's history is still the same in both matches.

    Raise DefectError if it is the same and the seat's observations differ, or if the seat's legal
    actions differ at the point where the histories diverge.
    """
    one, other = _history_added(seat, first), _history_added(seat, second)
    if one == other and _public_next_step(first) == _public_next_step(second):
        if (observation := first.observe(seat)) != (other_observation := second.observe(seat)):
            raise _leak_error(
                seat, first.describe_mismatch(observation, other_observation), first, second
            )
        return True
    legal = (
        _legal_at_divergence(seat, first, one, other),
        _legal_at_divergence(seat, second, other, one),
    )
    if all(legal) and max(map(len, legal)) > 1:
        raise _leak_error(seat, describe_difference("what is legal", *legal), first, second)
    return False


def _history_added(seat: int | None, checked: CheckedState) -> list[Step | tuple[int, Step]]:
    """List what the last step added to a seat's history: new steps, and earlier ones revealed."""
    events = checked.state.events
    added: list[Step | tuple[int, Step]] = []
    for event in checked.new_events:
        if isinstance(event, Taken):
            seen = is_visible_to(seat, event.seen_by)
            added.append(event.step if seen else event.step._replace(faces=None, action=None))
        elif isinstance(event, Revealed) and is_visible_to(seat, event.to):
            shown = events[event.event]
            assert isinstance(shown, Taken)
            place = sum(isinstance(each, Taken) for each in events[: event.event])
            added.append((place, shown.step))
    return added


def _public_next_step(checked: CheckedState) -> object:
    """Return what is public about the next step: its seat and dice, or else the result."""
    match wait := checked.state.waiting:
        case Roll(seat, dice, sides=sides):
            return seat, dice, len(faces_of(sides))
        case Choice(seat):
            return seat
        case _:
            return wait


def _legal_at_divergence(
    seat: int | None, checked: CheckedState, added: Sequence[object], other_added: Sequence[object]
) -> Sequence[Action]:
    """Return the seat's legal actions, if it has a choice just where its two histories diverge.

    That includes a forced choice. If it has no choice there, return an empty sequence.
    """
    shared = min(len(added), len(other_added))
    if added[:shared] != other_added[:shared]:
        return ()
    match next(chain(added[shared:], [checked.state.waiting])):
        case Choice(chooser, legal) if chooser == seat:
            return legal
        case Step(chooser, action=Action() as forced) if chooser == seat:
            return [forced]
    return ()


def _leak_error(
    seat: int | None, difference: str, first: CheckedState, second: CheckedState
) -> DefectError:
    steps = [
        one if one.value == other.value else one._replace(instead=other.value)
        for one, other in zip(first.steps, second.steps, strict=True)
    ]
    return DefectError(Check.LEAK, _LEAK.format(describe_observer(seat), difference), steps)


def alternative_hidden_step(
    checked: CheckedState, value: Faces | Action, rng: Random
) -> Faces | Action | None:
    """If the awaited step is hidden, sample a value for it other than `value`, or return None."""
    if getattr(checked.state.waiting, "seen_by", None) is None:
        return None
    return next((other for _ in range(8) if (other := checked.random_value(rng)) != value), None)
