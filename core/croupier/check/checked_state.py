"""A match that is stepped by hand, and that trusts nothing that the game returns."""

import copy
import json
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from types import TracebackType
from typing import NamedTuple, Self

from google.protobuf.struct_pb2 import Struct

from croupier.check.defect import Check, DefectError, ScriptedStep
from croupier.engine.dice import DiceStream, Secret
from croupier.engine.position import catalogue_action, random_step
from croupier.engine.state import Event, Said, State
from croupier.errors import GameError, describe_error
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.result import checked_result, result_so_far
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Result, Roll, faces_of
from croupier.text import printable


class Observation(NamedTuple):
    """All that a seat or a spectator is given at one moment, apart from the history."""

    view: bytes
    extras: str
    legal: tuple[Action, ...]
    text: str
    said: tuple[Said, ...]


class CheckedState:
    """Whatever goes wrong here is raised as a DefectError with the moves so far."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.moves: list[ScriptedStep] = []
        self.onlookers: list[int | None] = [*range(ruleset.seats), None]
        self._names = [f"seat {seat}" for seat in range(ruleset.seats)]
        self._view_type = ruleset.message().view_type
        self._dice = DiceStream(Secret.new("any"), 0, ruleset.seats)
        self._old_events = 0
        with _Blame(self, Check.RULES):
            self.state = State(ruleset)
            self._check_wait()

    @property
    def over(self) -> bool:
        return isinstance(self.state.waiting, Result)

    @property
    def news(self) -> list[Event]:
        """What the last move set off."""
        return self.state.events[self._old_events :]

    def allows(self, value: Faces | Action) -> bool:
        """Tell whether the rules allow these faces, or this action, now."""
        wait = self.state.waiting
        if isinstance(value, str):
            return isinstance(wait, Choice) and value in wait.legal
        return (
            isinstance(wait, Roll)
            and len(value) == wait.dice
            and set(value).issubset(faces_of(wait.sides))
        )

    def at_random(self, rng: Random) -> Faces | Action:
        """Pick the next step. An action that is alone of its kind is not drowned by the others."""
        wait = self.state.waiting
        if isinstance(wait, Roll):
            return random_step(wait, rng)
        assert isinstance(wait, Choice)
        if rng.random() < 0.5:
            return rng.choice(wait.legal)
        kind = rng.choice(sorted({action.kind for action in wait.legal}))
        return rng.choice([action for action in wait.legal if action.kind == kind])

    def take(self, value: Faces | Action) -> None:
        """Take a step that the rules allow."""
        assert not isinstance(self.state.waiting, Result)
        self.moves.append(ScriptedStep(self.state.waiting.seat, value))
        self._old_events = len(self.state.events)
        with _Blame(self, Check.RULES):
            if isinstance(value, str):
                self.state.choose(value)
            else:
                self.state.roll(value)
            self._check_wait()

    def follow(self, moves: Iterable[ScriptedStep]) -> Iterator[ScriptedStep]:
        """Take each move and yield it. Skip any that is not allowed, as in a match cut shorter."""
        for move in moves:
            if self.allows(move.value):
                self.take(move.value)
                yield move

    def copy(self) -> Self:
        """Return a walk on a copy of the state."""
        twin = copy.copy(self)
        twin.moves = self.moves.copy()
        with _Blame(self, Check.COPY, "the state cannot be copied: "):
            twin.state = self.state.copy()
        return twin

    def sight(self, seat: int | None) -> Observation:
        """Build everything that a seat, or a spectator, would be sent now."""
        game, wait = self.state.game, self.state.waiting
        with _Blame(
            self, Check.VIEW, f"the position cannot be shown to {describe_observer(seat)}: "
        ):
            view = views.as_message(game.view(seat))
            if (kind := view.DESCRIPTOR.full_name) != self._view_type:
                raise GameError(f"`view` returned a {kind}, and at the start a {self._view_type}")
            if isinstance(view, Struct):
                _as_json(view)
            extras = game.extras(seat)
            return Observation(
                view=view.SerializeToString(deterministic=True),
                extras=_as_json(views.to_struct(extras)) if extras else "{}",
                legal=tuple(wait.legal) if isinstance(wait, Choice) and wait.seat == seat else (),
                text=self.state.text(seat, self._names),
                said=tuple(event for event in self.news if isinstance(event, Said)),
            )

    def contrast(self, first: Observation, second: Observation) -> str:
        """Say how two sights differ."""
        if first.view != second.view:
            decode = views.decoder(self._view_type, self.ruleset.message().view_files)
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
        if first.said != second.said:
            return describe_difference(
                "what is said", *([s.words for s in e.said] for e in (first, second))
            )
        return describe_difference("the text", first.text, second.text)

    def _check_wait(self) -> None:
        wait, seats = self.state.waiting, self.ruleset.seats
        if isinstance(wait, Result):
            return
        if isinstance(wait, Roll):
            self._dice.roll(wait.seat, wait.dice, wait.sides)
        else:
            self._dice.seed(wait.seat)
            self._check_legal(wait.legal)
        if strangers := [seat for seat in wait.seen_by or () if seat not in range(seats)]:
            raise GameError(f"`seen_by` names seat {strangers[0]}, and there is no such seat")
        checked_result(result_so_far(self.state.game), seats)

    def _check_legal(self, legal: Sequence[Action]) -> None:
        if not isinstance(legal, Sequence):
            raise GameError(f"the legal actions must be a list, not a {type(legal).__name__}")
        for action in legal:
            if not isinstance(action, Action):
                raise GameError(f"{action!r} is legal, but it is not an Action")
            catalogue_action(self.ruleset, action)
        if len(set(legal)) < len(legal):
            twice = next(action for action in legal if legal.count(action) > 1)
            raise GameError(f"`{twice}` is among the legal actions more than once")


class _Blame(NamedTuple):
    """Turns an error from the game's code into a defect."""

    checked: CheckedState
    check: Check
    preface: str = ""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if isinstance(error, Exception | SystemExit):
            raise DefectError(
                self.check, self.preface + describe_error(error), self.checked.moves
            ) from error


def describe_observer(seat: int | None) -> str:
    """Name an onlooker."""
    return "a spectator" if seat is None else f"seat {seat}"


def describe_difference(what: str, first: object, second: object) -> str:
    """Say that something was not the same in two matches."""
    one, other = (printable(json.dumps(each, ensure_ascii=False), 200) for each in (first, second))
    return f"{what} is {one} in the first match and {other} in the second"


def _as_json(fields: Struct) -> str:
    return json.dumps(views.from_struct(fields), allow_nan=False)
