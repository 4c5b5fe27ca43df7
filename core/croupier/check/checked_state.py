"""A wrapper of State that validates everything that the game returns."""

import copy
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from types import TracebackType
from typing import Any, NamedTuple, Self

from google.protobuf.struct_pb2 import Struct

from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.engine.dice import DiceStream, Secret
from croupier.engine.display import prompt_of, text_of
from croupier.engine.position import catalogue_action, is_outcome, random_by_kind, random_step
from croupier.engine.state import Event, State
from croupier.errors import GameError, describe_error
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.game import Game
from croupier.rules.result import checked_result, result_so_far
from croupier.rules.ruleset import Ruleset
from croupier.rules.size_limits import check_ruleset_size, check_view_size
from croupier.rules.waits import Choice, Faces, Result, Roll
from croupier.text import printable

_SMALL_JSON_BYTES = 100_000  # A view this small surely fits as a Struct, which is slow to build.


class Observation(NamedTuple):
    """All that a seat or a spectator is given at one moment, apart from the steps."""

    view: bytes
    """A typed view's protobuf encoding, or else JSON."""
    extras: str
    legal: tuple[Action, ...]
    text: str
    prompt: str


class CheckedState:
    """A State that validates the game after each step, and records the steps taken.

    Any failure in the game's code is raised as a DefectError, with the steps that led to it.
    """

    def __init__(self, ruleset: Ruleset, make_state: type[State] = State) -> None:
        self.ruleset = ruleset
        self.steps: list[ScriptedStep] = []
        self.observers: list[int | None] = [*range(ruleset.seats), None]
        self.names = [f"seat {seat}" for seat in range(ruleset.seats)]
        self._view_type = ruleset.view_type
        self._dice = DiceStream(Secret.new("any"), 0, ruleset.seats)
        self._events_before_step = 0
        with _ErrorsAsDefects(self, Check.RULES):
            check_ruleset_size(ruleset)
            self.state = make_state(ruleset)
            self._check_wait()

    @property
    def is_over(self) -> bool:
        return isinstance(self.state.waiting, Result)

    @property
    def forced_action(self) -> Action | None:
        """The only legal action, if the state is one that has stopped at a forced choice."""
        wait = self.state.waiting
        return wait.legal[0] if isinstance(wait, Choice) and len(wait.legal) == 1 else None

    @property
    def new_events(self) -> list[Event]:
        """The events that the last step caused."""
        return self.state.events[self._events_before_step :]

    def allows(self, value: Faces | Action) -> bool:
        """Tell whether the rules allow these faces, or this action, now."""
        wait = self.state.waiting
        if isinstance(value, str):
            return isinstance(wait, Choice) and value in wait.legal
        return isinstance(wait, Roll) and is_outcome(wait, value)

    def random_value(self, rng: Random) -> Faces | Action:
        """Pick random faces or a legal action. Half of the time, its kind is picked first."""
        wait = self.state.waiting
        if isinstance(wait, Roll):
            return random_step(wait, rng)
        assert isinstance(wait, Choice)
        return rng.choice(wait.legal) if rng.random() < 0.5 else random_by_kind(wait.legal, rng)

    def take(self, value: Faces | Action) -> None:
        """Take a step that the rules allow. A forced choice is left out of `steps`."""
        assert not isinstance(self.state.waiting, Result)
        if self.forced_action is None:
            self.steps.append(ScriptedStep(self.state.waiting.seat, value))
        self._events_before_step = len(self.state.events)
        with _ErrorsAsDefects(self, Check.RULES):
            if isinstance(value, str):
                self._check_sentence(self.state.waiting.seat, value)
                self.state.choose(value)
            else:
                self.state.roll(value)
            self._check_wait()

    def follow(self, steps: Iterable[ScriptedStep]) -> Iterator[ScriptedStep]:
        """Take and yield each step. Skip any that is not allowed, as can happen after shrinking."""
        for step in steps:
            if self.allows(step.value):
                self.take(step.value)
                yield step

    def copy(self) -> Self:
        """Return an independent copy, made with `State.copy`."""
        clone = copy.copy(self)
        clone.steps = self.steps.copy()
        with _ErrorsAsDefects(self, Check.COPY, "the state cannot be copied: "):
            clone.state = self.state.copy()
        return clone

    def observe(self, seat: int | None, spotlit: Game | None = None) -> Observation:
        """Build everything that a seat, or a spectator, would be sent now or at a spotlight."""
        game, wait = spotlit or self.state.game, self.state.waiting
        asked = wait if isinstance(wait, Choice) and wait.seat == seat and not spotlit else None
        with _ErrorsAsDefects(
            self, Check.VIEW, f"the position cannot be shown to {describe_observer(seat)}: "
        ):
            view, extras = views.checked(game.view(seat)), game.extras(seat)
            kind = (Struct if isinstance(view, dict) else view).DESCRIPTOR.full_name
            if kind != self._view_type:
                raise GameError(f"`view` returned a {kind}, and at the start a {self._view_type}")
            if isinstance(view, dict | Struct):
                encoded = views.as_json_text(view).encode()
            else:
                encoded = view.SerializeToString(deterministic=True)
            if extras or not isinstance(view, dict) or len(encoded) > _SMALL_JSON_BYTES:
                check_view_size(views.as_message(view), extras)
            return Observation(
                view=encoded,
                extras=json.dumps(views.normalised(extras)) if extras else "{}",
                legal=tuple(asked.legal) if asked else (),
                text=text_of(game, seat, self.names),
                prompt=prompt_of(game, asked.seat, self.names) if asked else "",
            )

    def describe_mismatch(self, first: Observation, second: Observation) -> str:
        """Describe the first difference between two observations."""
        if first.view != second.view:
            decode: Callable[[bytes], Any] = json.loads
            if self.ruleset.typed_view:
                decode = self.ruleset.typed_view.FromString
            one, other = (views.for_json(decode(each.view)) for each in (first, second))
            for name in sorted(one | other):
                if one.get(name) != other.get(name):
                    return describe_difference(
                        f"`{name}` in the view", one.get(name), other.get(name)
                    )
        if first.extras != second.extras:
            return describe_difference(
                "`extras`", json.loads(first.extras), json.loads(second.extras)
            )
        if first.legal != second.legal:
            return describe_difference("what is legal", first.legal, second.legal)
        if first.prompt != second.prompt:
            return describe_difference("the prompt", first.prompt, second.prompt)
        return describe_difference("the text", first.text, second.text)

    def _check_wait(self) -> None:
        wait, seats = self.state.waiting, self.ruleset.seats
        if isinstance(wait, Result):
            if wait.scores is None and self.ruleset.rank_by == "score" and seats > 1:
                raise GameError("the game is played for score, and its Result has no scores")
            return
        if isinstance(wait, Roll):
            self._dice.outcome(wait)
        else:
            self._dice.seed(wait.seat)
            self._check_legal(wait.legal)
        if unknown_seats := [seat for seat in wait.seen_by or () if seat not in range(seats)]:
            raise GameError(f"`seen_by` names seat {unknown_seats[0]}, and there is no such seat")
        checked_result(result_so_far(self.state.game), self.ruleset)

    def _check_sentence(self, seat: int, action: Action) -> None:
        if not isinstance(sentence := self.state.game.action_sentence(seat, action), str | None):
            raise GameError(f"`action_sentence` returned {sentence!r}, which is not text")

    def _check_legal(self, legal: Sequence[Action]) -> None:
        if not isinstance(legal, Sequence):
            raise GameError(f"the legal actions must be a list, not a {type(legal).__name__}")
        for action in legal:
            if not isinstance(action, Action):
                raise GameError(f"{action!r} is legal, but it is not an Action")
            catalogue_action(self.ruleset, action)
        if len(set(legal)) < len(legal):
            duplicate = next(action for action in legal if legal.count(action) > 1)
            raise GameError(f"`{duplicate}` is among the legal actions more than once")


class _ErrorsAsDefects(NamedTuple):
    """A context manager that turns an exception from the game's code into a DefectError."""

    checked: CheckedState
    check: Check
    preface: str = ""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, Exception | SystemExit):
            raise DefectError(
                self.check, self.preface + describe_error(error), self.checked.steps
            ) from error


def describe_observer(seat: int | None) -> str:
    """Name a seat, or the spectator, for a message."""
    return "a spectator" if seat is None else f"seat {seat}"


def describe_difference(what: str, first: object, second: object) -> str:
    """Describe a value that differs between two matches, for a message."""
    one, other = (printable(json.dumps(each, ensure_ascii=False), 200) for each in (first, second))
    return f"{what} is {one} in the first match and {other} in the second"
