"""State: a match that the caller steps through, with a log of events and of who saw each one."""

import copy
from collections.abc import Collection, Hashable, Iterable, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeAlias

from croupier.engine.copying import Memo, copy_game, copy_wait
from croupier.engine.display import text_of, view_of
from croupier.engine.position import (
    DEFAULT_STEP_LIMIT,
    Position,
    apply_step,
    catalogue_action,
    is_outcome,
    random_step,
    skip_forced_choices,
)
from croupier.engine.steps import Chose, Rolled, Step
from croupier.rules.action import Action
from croupier.rules.draw import Draw, Hand, faces_in
from croupier.rules.result import checked_result, result_so_far
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Result, Roll, Wait, faces_of
from croupier.text import counted, spaced

if TYPE_CHECKING:
    from croupier.rules.pickling import Packed


class IllegalStepError(ValueError):
    """Raised when a roll or an action is one that the rules do not allow in this position."""


class Taken(NamedTuple):
    """The event of a step. `number` is None for a forced choice, which replays leave out."""

    step: Step
    number: int | None
    seen_by: Collection[int] | None = None
    is_announced: bool = True
    """Whether the seats that do not see the step know that it was taken."""
    deck: Hand = ()
    """The names of the faces, if the step is a draw."""
    sentence: str = ""
    """The game's words for the action. Only a StepwiseState asks for them."""


class Revealed(NamedTuple):
    """The event of a `Game.reveal`: the step at `events[event]` was shown to the seats in `to`."""

    event: int
    to: Collection[int] | None


class Said(NamedTuple):
    """The event of a `Game.say`: a line of narration that everyone sees."""

    seat: int | None
    words: str


Event: TypeAlias = Taken | Revealed | Said


def is_visible_to(seat: int | None, seats: Collection[int] | None) -> bool:
    """Tell whether `seat` (None is a spectator) sees what is shown to `seats` (None is all)."""
    return seats is None or seat in seats


class State:
    """A match that you step through yourself, by supplying every roll and every action.

    `waiting` is the Roll or Choice that comes next, or the Result once the match is over. A step
    that the rules do not allow raises IllegalStepError. A choice with only one legal action is
    taken automatically. `game` is the Game instance, with nothing hidden. A state can be
    copied and pickled at any point.

    >>> from croupier import Host
    >>> state = State(Host().ruleset("pig"))
    >>> state.roll([3, 5])
    >>> state.waiting.legal
    ('roll', 'hold')
    >>> state.choose("hold")
    >>> list(state.view(0).banks)
    [8, 0]
    """

    _applied_events = 0
    """How many events the caller has accounted for. Any later steps are forced choices."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.events: list[Event] = []
        self.steps_taken = 0
        self._tagged: dict[Hashable, int] = {}
        self.game = ruleset.new_game()
        self.game._audience = self
        self.waiting = self._advance(self.game.start())
        """What comes next: a Roll, a Choice among several actions, or the Result."""

    @classmethod
    def after(cls, ruleset: Ruleset, steps: Iterable[Rolled | Chose | Step]) -> Self:
        """Return the state that a Replay's `steps`, or a history with nothing hidden, lead to."""
        state = cls(ruleset)
        for step in steps:
            state.apply(step)
        return state

    def roll(self, faces: Iterable[int]) -> None:
        """Supply the faces of the Roll or the Draw that is awaited, in any order."""
        wait, faces = self.waiting, tuple(sorted(faces, reverse=True))
        if not isinstance(wait, Roll):
            raise IllegalStepError(f"expected {self.expecting()}, not a roll")
        if not is_outcome(wait, faces):
            raise IllegalStepError(f"expected {self.expecting()}, and it cannot be {spaced(faces)}")
        self.steps_taken += 1
        step = Step(wait.seat, wait.dice, len(faces_of(wait.sides)), faces)
        self._log_step(step, wait, self.steps_taken)
        self.waiting = self._advance(wait.then(faces))

    def draw(self, cards: Iterable[str]) -> None:
        """Supply the cards of the Draw that is awaited, by name and in any order."""
        wait, cards = self.waiting, list(cards)
        if not isinstance(wait, Draw) or not set(cards).issubset(wait.deck):
            raise IllegalStepError(f"expected {self.expecting()}, not {spaced(cards)}")
        self.roll(faces_in(wait.deck, cards))

    def choose(self, label: str) -> None:
        """Supply the action, or its label, for the choice that is awaited."""
        wait = self.waiting
        if not isinstance(wait, Choice):
            raise IllegalStepError(f"expected {self.expecting()}, not `{label}`")
        if label not in wait.legal:
            raise IllegalStepError(f"`{label}` is not legal here")
        self.steps_taken += 1
        action = catalogue_action(self.ruleset, label)
        self._log_choice(wait, action, self.steps_taken)
        self.waiting = self._advance(wait.then(action))

    def apply(self, step: Rolled | Chose | Step) -> None:
        """Take one of a Replay's `steps`, or one step of a seat's history.

        A history also lists the forced choices, which the state has taken already. Applying one of
        those only checks it. Any other step of a history must not be hidden.
        """
        if isinstance(step, Step) and (forced := self.unapplied_forced_choice()):
            if step.dice or step.seat != forced.seat or step.action not in (None, forced.action):
                raise IllegalStepError(f"expected seat {forced.seat} to play `{forced.action}`")
            self._applied_events += 1
            return
        wait = self.waiting
        if not isinstance(wait, Roll | Choice) or wait.seat != step.seat:
            raise IllegalStepError(f"expected {self.expecting()}, not a step by seat {step.seat}")
        if isinstance(step, Step):
            if (value := step.faces or step.action) is None:
                raise IllegalStepError("this step is hidden; `turn.sample()` fills such steps in")
            self.take(value)
        elif isinstance(step, Rolled):
            self.roll(step.faces)
        elif isinstance(wait, Choice) and step.choices != len(wait.legal):
            raise IllegalStepError(f"there are {len(wait.legal)} choices here, not {step.choices}")
        else:
            self.choose(step.action)

    def unapplied_forced_choice(self) -> Step | None:
        """Return the first forced choice that has been taken, and not yet passed to `apply`."""
        while self._applied_events < len(self.events):
            if isinstance(event := self.events[self._applied_events], Taken):
                return event.step
            self._applied_events += 1
        return None

    def take(self, step: Faces | str) -> None:
        """Supply the faces or the action of the next step, whichever is awaited."""
        if isinstance(step, str):
            self.choose(step)
        else:
            self.roll(step)

    def random_step(self, rng: Random) -> Faces | Action:
        """Roll, draw or choose at random, and return the faces or the action that came up."""
        if not isinstance(wait := self.waiting, Roll | Choice):
            raise IllegalStepError("the match is over")
        self.take(step := random_step(wait, rng))
        return step

    def playout(self, rng: Random) -> Result:
        """Play a copy of the state to the end at random, and return the Result.

        This keeps no history, so it is faster than `random_step`. After 10,000 steps it stops, and
        the scores so far decide the places.

        >>> from croupier import Host
        >>> State(Host().ruleset("pig")).playout(Random(1)).places
        (2, 1)
        """
        ruleset, game, wait = self.position.copy()
        for _ in range(DEFAULT_STEP_LIMIT):
            if not isinstance(wait, Roll | Choice):
                return checked_result(wait, ruleset)
            wait = apply_step(ruleset, wait, random_step(wait, rng))
        return checked_result(result_so_far(game), ruleset)

    def copy(self) -> Self:
        """Return an independent copy of the state, with its history."""
        clone = object.__new__(type(self))
        vars(clone).update(vars(self), events=self.events.copy(), _tagged=self._tagged.copy())
        _, clone.game, clone.waiting = self.position.copy()
        clone.game._audience = clone
        return clone

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: Memo) -> Self:
        clone = memo[id(self)] = object.__new__(type(self))
        if id(self.game) not in memo:
            copy_game(self.game, memo)
        memo[id(self.waiting)] = copy_wait(self.waiting, memo)
        memo.setdefault(id(self.events), self.events.copy())
        vars(clone).update(copy.deepcopy(vars(self), memo))
        clone.game._audience = clone
        return clone

    def __getstate__(self) -> tuple[Ruleset, "Packed"]:
        from croupier.rules.pickling import pack  # A bot's process does without cloudpickle.

        return self.ruleset, pack(vars(self), outside=[self, self.ruleset, self.ruleset.new_game])

    def __setstate__(self, pickled: tuple[Ruleset, "Packed"]) -> None:
        from croupier.rules.pickling import unpack

        ruleset, packed = pickled
        vars(self).update(unpack(packed, outside=[self, ruleset, ruleset.new_game]))
        self.game._audience = self

    @property
    def position(self) -> Position:
        """This state as a Position. The two share one game, so copy it before playing on."""
        return Position(self.ruleset, self.game, self.waiting)

    def view(self, seat: int | None) -> Any:
        """Return the view of `seat`, as a Python bot gets it. Pass None for a spectator's."""
        return view_of(self.game, seat)

    def text(self, seat: int | None, names: Sequence[str]) -> str:
        """Describe the position for the person in `seat`, given the name of each seat.

        This is the game's `text`, or else the fields of its view, followed by any extras.
        """
        return text_of(self.game, seat, names)

    def history(self, seat: int | None) -> list[Step]:
        """List the steps so far as `seat` now knows them, including forced choices.

        A step that is still hidden from the seat has None for its `faces` and its `action`.
        The list is empty if the game shows no history.
        """
        return self._known_steps(seat) if self.game.shows_history else []

    def _known_steps(self, seat: int | None) -> list[Step]:
        shown = {
            e.event for e in self.events if isinstance(e, Revealed) and is_visible_to(seat, e.to)
        }
        return [
            event.step
            if is_visible_to(seat, event.seen_by) or index in shown
            else event.step._replace(faces=None, action=None)
            for index, event in enumerate(self.events)
            if isinstance(event, Taken)
        ]

    def hides_nothing_from(self, seat: int) -> bool:
        """Tell whether `seat` has seen every step so far, at the time or since."""
        if all(event.seen_by is None for event in self.events if isinstance(event, Taken)):
            return True
        return all(step.faces or step.action for step in self._known_steps(seat))

    def expecting(self) -> str:
        """Describe what comes next, for an error message: `a choice by seat 1`."""
        match self.waiting:
            case Draw(seat, count):
                return f"a draw of {counted(count, 'card')} by seat {seat}"
            case Roll(seat, dice):
                return f"a roll of {counted(dice, 'die', 'dice')} by seat {seat}"
            case Choice(seat):
                return f"a choice by seat {seat}"
            case _:
                return "the end of the match"

    def on_say(self, seat: int | None, words: str) -> None:
        """Log a call of `Game.say`."""
        self.events.append(Said(seat, words))

    def on_reveal(self, tag: Hashable, to: Collection[int] | None) -> None:
        """Log a call of `Game.reveal`."""
        if tag in self._tagged:
            self.events.append(Revealed(self._tagged[tag], _frozen(to)))
            if to is None:
                del self._tagged[tag]

    def on_spotlight(self) -> None:
        """Ignore a call of `Game.spotlight`, which only the pages need."""

    def _log_step(
        self, step: Step, wait: Roll | Choice, number: int | None, sentence: str = ""
    ) -> None:
        if wait.tag is not None:
            self._tagged[wait.tag] = len(self.events)
        seen_by, deck = _frozen(wait.seen_by), wait.deck if isinstance(wait, Draw) else ()
        self.events.append(Taken(step, number, seen_by, self.game.shows_history, deck, sentence))
        if number is not None:
            self._applied_events = len(self.events)

    def _log_choice(self, wait: Choice, action: Action, number: int | None = None) -> None:
        self._log_step(Step(wait.seat, action=action), wait, number)

    def _advance(self, wait: Wait) -> Wait:
        """Take any forced choices, and return the next Roll, Choice or validated Result."""
        wait = skip_forced_choices(self.ruleset, wait, self._log_choice)
        return wait if isinstance(wait, (Roll, Choice)) else checked_result(wait, self.ruleset)


def _frozen(seats: Collection[int] | None) -> frozenset[int] | None:
    return None if seats is None else frozenset(seats)
