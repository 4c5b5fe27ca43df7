"""Checking that nothing reaches a seat before the rules show it.

Two matches are played side by side, alike but for one secret step. For as long as a seat's history
is the same in both, everything else that it is given must be the same too.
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


def check_leaks(ruleset: Ruleset, moves: Sequence[ScriptedStep]) -> None:
    """Play the moves, beside a second match that takes their `instead`."""
    first, second = CheckedState(ruleset), CheckedState(ruleset)
    blind = first.onlookers
    displaced: Faces | Action = ()
    for move in first.follow(moves):
        value = move.value if move.instead is None else move.instead
        if move.instead is not None and not displaced:
            displaced = move.value
        if not second.allows(value):
            if second.over:
                return
            # A card that the second match has drawn already swaps places with the one put back.
            value = displaced if second.allows(displaced) else second.at_random(Random(0))
        second.take(value)
        if displaced:
            blind = [seat for seat in blind if _still_blind(seat, first, second)]
            if not blind:
                return


def _still_blind(seat: int | None, first: CheckedState, second: CheckedState) -> bool:
    """Tell whether a seat's history is still the same in both. If so, the rest must be."""
    one, other = _learned(seat, first), _learned(seat, second)
    if one == other and _next_in_public(first) == _next_in_public(second):
        if (sight := first.sight(seat)) != (other_sight := second.sight(seat)):
            raise _leak(seat, first.contrast(sight, other_sight), first, second)
        return True
    legal = _first_choice(seat, first, one, other), _first_choice(seat, second, other, one)
    if all(legal) and max(map(len, legal)) > 1:
        raise _leak(seat, describe_difference("what is legal", *legal), first, second)
    return False


def _learned(seat: int | None, checked: CheckedState) -> list[Step | tuple[int, Step]]:
    """List what the last move added to a seat's history: steps, and earlier steps now shown."""
    events = checked.state.events
    learned: list[Step | tuple[int, Step]] = []
    for event in checked.news:
        if isinstance(event, Taken):
            seen = is_visible_to(seat, event.seen_by)
            learned.append(event.step if seen else event.step._replace(faces=None, action=None))
        elif isinstance(event, Revealed) and is_visible_to(seat, event.to):
            shown = events[event.event]
            assert isinstance(shown, Taken)
            place = sum(isinstance(each, Taken) for each in events[: event.event])
            learned.append((place, shown.step))
    return learned


def _next_in_public(checked: CheckedState) -> object:
    """Give what everyone is about to learn anyway: whose step it is, or the result."""
    match wait := checked.state.waiting:
        case Roll(seat, dice, sides=sides):
            return seat, dice, len(faces_of(sides))
        case Choice(seat):
            return seat
        case _:
            return wait


def _first_choice(
    seat: int | None, checked: CheckedState, learned: Sequence[object], elsewhere: Sequence[object]
) -> Sequence[Action]:
    """Give the seat's legal actions, forced or not, if it chose just where its histories part."""
    shared = min(len(learned), len(elsewhere))
    if learned[:shared] != elsewhere[:shared]:
        return ()
    match next(chain(learned[shared:], [checked.state.waiting])):
        case Choice(chooser, legal) if chooser == seat:
            return legal
        case Step(chooser, action=Action() as forced) if chooser == seat:
            return [forced]
    return ()


def _leak(
    seat: int | None, difference: str, first: CheckedState, second: CheckedState
) -> DefectError:
    moves = [
        one if one.value == other.value else one._replace(instead=other.value)
        for one, other in zip(first.moves, second.moves, strict=True)
    ]
    return DefectError(Check.LEAK, _LEAK.format(describe_observer(seat), difference), moves)


def another_secret(
    checked: CheckedState, value: Faces | Action, rng: Random
) -> Faces | Action | None:
    """If the awaited step is a secret one, try to find another way for it to go than `value`."""
    if getattr(checked.state.waiting, "seen_by", None) is None:
        return None
    return next((other for _ in range(8) if (other := checked.at_random(rng)) != value), None)
