"""Checking that a game leaks no hidden step, by a test of non-interference.

Two matches are played side by side, which differ in one hidden step. For as long as a seat's
history is the same in both, everything else that the seat is given must be the same too. A history
does not say which choices were forced, so both matches stop at forced choices, and keep in step.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from operator import eq
from random import Random
from typing import cast

from croupier.check.checked_state import CheckedState, describe_difference, describe_observer
from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.engine.state import Revealed, Taken, is_visible_to
from croupier.engine.steps import Step
from croupier.engine.stepwise import StepwiseState
from croupier.replays.narration import Narrator
from croupier.rules.action import Action
from croupier.rules.draw import Draw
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
    first, second = (CheckedState(ruleset, StepwiseState) for _ in range(2))
    unaware: list[_Observer] = []
    insteads: dict[int, Faces | Action] = {}
    displaced: Faces | Action = ()
    exchanged: dict[int, int] = {}
    for step in _with_forced_choices(first, steps):
        value = step.value if step.instead is None else step.instead
        if step.instead is not None and not displaced:
            displaced, exchanged = step.value, _exchanged(step.value, step.instead)
            unaware = [_Observer(seat, first, second) for seat in first.observers]
        if not second.allows(value) and isinstance(second.state.waiting, Draw):
            value = _with_exchange(value, exchanged)
        if not second.allows(value):
            if second.is_over:
                return
            # The second match may have drawn this card already, as its `instead`. It then takes the
            # card that it passed over or, failing that, a random step.
            value = displaced if second.allows(displaced) else second.random_value(Random(0))
        if first.forced_action is None and value != step.value:
            insteads[len(first.steps)] = value
        first.take(step.value)
        second.take(value)
        if displaced:
            unaware = [observer for observer in unaware if observer.compare()]
            if not unaware:
                return
            # Forced choices that follow at once may yet show a seat what it was told early.
            if not (first.forced_action and second.forced_action):
                _raise_any_leak(unaware, first.steps, insteads)


def _exchanged(value: Faces | Action, instead: Faces | Action) -> dict[int, int]:
    """Map each face that only the second match drew to one that only the first match did."""
    if isinstance(value, str) or isinstance(instead, str):
        return {}
    first, second = Counter(value), Counter(instead)
    return dict(zip((second - first).elements(), (first - second).elements(), strict=False))


def _with_exchange(value: Faces | Action, exchanged: Mapping[int, int]) -> Faces | Action:
    """Replace the cards that the second match has drawn already with those that it passed over."""
    if isinstance(value, str):
        return value
    unused = dict(exchanged)
    return tuple(sorted([unused.pop(face, face) for face in value], reverse=True))


def _with_forced_choices(
    checked: CheckedState, steps: Iterable[ScriptedStep]
) -> Iterator[ScriptedStep]:
    """Yield the steps that the rules allow, and the forced choices, for the caller to take."""
    for step in (*steps, None):
        while isinstance(wait := checked.state.waiting, Choice) and checked.forced_action:
            yield ScriptedStep(wait.seat, checked.forced_action)
        if step and checked.allows(step.value):
            yield step


class _Observer:
    """Compares what one seat, or a spectator, is given in the two matches from now on."""

    def __init__(self, seat: int | None, first: CheckedState, second: CheckedState) -> None:
        self.seat = seat
        self.difference: str | None = None
        """The first difference found while the seat's two histories were the same."""
        self._matches = first, second
        # A spectator is told what a seat with no part in the match would be.
        listener = first.ruleset.seats if seat is None else seat
        self._narrators = [Narrator(each.names, listener) for each in self._matches]
        for narrator in self._narrators:
            narrator.numbering.skip(first.state.events)

    def compare(self) -> bool:
        """Compare the matches after a step. Return False if the seat's histories have diverged."""
        one, other = (
            (_history_added(self.seat, each), _public_next_step(each)) for each in self._matches
        )
        if one != other:
            return False
        self.difference = (
            self.difference
            or self._observed_difference()
            or self._spotlit_difference()
            or self._told_difference()
        )
        return True

    def _observed_difference(self) -> str | None:
        one, other = (each.observe(self.seat) for each in self._matches)
        return None if one == other else self._matches[0].describe_mismatch(one, other)

    def _spotlit_difference(self) -> str | None:
        first, second = self._matches
        games = [cast(StepwiseState, each.state).spotlit for each in self._matches]
        if None in games:
            return "only one match calls `spotlight`" if any(games) else None
        one, other = first.observe(self.seat, games[0]), second.observe(self.seat, games[1])
        return None if one == other else f"at `spotlight`, {first.describe_mismatch(one, other)}"

    def _told_difference(self) -> str | None:
        one, other = (
            [line.words for line in narrator.new_lines(each.state.events, ())]
            for narrator, each in zip(self._narrators, self._matches, strict=True)
        )
        if one == other:
            return None
        shared = len([*takewhile(bool, map(eq, one, other))])
        return describe_difference("what is said", one[shared:], other[shared:])


def _raise_any_leak(
    observers: Iterable[_Observer],
    steps: Sequence[ScriptedStep],
    insteads: Mapping[int, Faces | Action],
) -> None:
    for observer in observers:
        if observer.difference:
            reason = _LEAK.format(describe_observer(observer.seat), observer.difference)
            both = [step._replace(instead=insteads.get(at)) for at, step in enumerate(steps)]
            raise DefectError(Check.LEAK, reason, both)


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


def alternative_hidden_step(
    checked: CheckedState, value: Faces | Action, rng: Random
) -> Faces | Action | None:
    """If the awaited step is hidden, sample a value for it other than `value`, or return None.

    In a game that shows no history, nothing says what a seat may know, so no step can be tested.
    """
    state = checked.state
    if getattr(state.waiting, "seen_by", None) is None or not state.game.shows_history:
        return None
    if isinstance(state.waiting, Draw) and not isinstance(value, str):
        # With one card changed, the other seats can still be dealt the same hands.
        left = [*(Counter(state.waiting.sides) - Counter(value)).elements()]
        other = left and _with_exchange(value, {rng.choice(value): rng.choice(left)})
        return other if other and other != value else None
    return next((other for _ in range(8) if (other := checked.random_value(rng)) != value), None)
