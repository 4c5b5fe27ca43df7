"""A game and what it waits for, with no record of how it got there: cheap to copy and play on."""

import copy
from collections.abc import Callable
from functools import partial
from random import Random
from types import MethodType
from typing import Any, NamedTuple, Self

from croupier.errors import GameError
from croupier.rules.action import Action
from croupier.rules.game import Game
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll, Wait, faces_of

MAX_FORCED = 100_000

_UNCHANGING = frozenset({int, float, bool, str, bytes, range, type(None), Action})


class Position(NamedTuple):
    """Unlike a State, it checks no step and has no audience."""

    ruleset: Ruleset
    game: Game
    waiting: Wait

    @classmethod
    def start(cls, ruleset: Ruleset) -> Self:
        """Begin a match."""
        game = ruleset.new_game()
        return cls(ruleset, game, skip_forced_choices(ruleset, game.start()))

    def after(self, step: Faces | str) -> "Position":
        """Take a step and any forced choices. The game is changed, so `copy` first to keep it."""
        ruleset, game, wait = self
        return Position(
            ruleset, game, skip_forced_choices(ruleset, apply_step(ruleset, wait, step))
        )

    def copy(self) -> "Position":
        """Return a position that can be played on without touching this one."""
        game, wait = object.__new__(type(self.game)), self.waiting
        memo: dict[int, Any] = {id(self.game): game}
        if self.game._audience is not None:
            memo[id(self.game._audience)] = None
        vars(game).update(_copied(vars(self.game), memo))
        if isinstance(state := object.__getstate__(self.game), tuple):
            for slot, value in state[1].items():
                setattr(game, slot, _copied(value, memo))
        if isinstance(wait, Roll):
            then, sides = _rebound(wait.then, memo), _copied(wait.sides, memo)
            wait = Roll(wait.seat, wait.dice, then, sides, _copied(wait.seen_by, memo), wait.tag)
        elif isinstance(wait, Choice):
            then, legal = _rebound(wait.then, memo), _copied(wait.legal, memo)
            wait = Choice(wait.seat, legal, then, _copied(wait.seen_by, memo), wait.tag)
        return Position(self.ruleset, game, wait)


def apply_step(ruleset: Ruleset, wait: Any, step: Faces | str) -> Wait:
    """Give a Roll its faces, or a Choice its action."""
    then: Wait = wait.then(catalogue_action(ruleset, step) if isinstance(step, str) else step)
    return then


def random_step(wait: Roll | Choice, rng: Random) -> Faces | Action:
    """Roll the dice, or take any legal action."""
    if isinstance(wait, Choice):
        return wait.legal[int(rng.random() * len(wait.legal))]
    return tuple(sorted(rng.choices(faces_of(wait.sides), k=wait.dice), reverse=True))


def only_action(choice: Choice) -> Action:
    """Return the action of a choice that does not have several."""
    if not choice.legal:
        raise GameError(f"seat {choice.seat} must choose, and has no legal action")
    return choice.legal[0]


def catalogue_action(ruleset: Ruleset, label: str) -> Action:
    """Return the catalogue's action for a label that the game called legal."""
    if label not in ruleset.ids:
        raise GameError(f"`{label}` is legal, but the game's `actions` does not list it")
    return ruleset.actions[ruleset.ids[label]]


def skip_forced_choices(
    ruleset: Ruleset, wait: Wait, on_forced: Callable[[Choice, Action], None] | None = None
) -> Wait:
    """Make every choice that has only one legal action, and return the first wait that is not one.

    `on_forced` is called before each such action is taken.
    """
    for _ in range(MAX_FORCED):
        if not isinstance(wait, Choice) or len(wait.legal) > 1:
            return wait
        action = catalogue_action(ruleset, only_action(wait))
        if on_forced is not None:
            on_forced(wait, action)
        wait = wait.then(action)
    raise GameError("the game makes forced choices without end")


def _rebound(then: Callable[..., Wait], memo: dict[int, Any]) -> Callable[..., Wait]:
    if isinstance(then, MethodType):
        return MethodType(then.__func__, _copied(then.__self__, memo))
    if isinstance(then, partial):
        args, keywords = _copied(then.args, memo), _copied(then.keywords, memo)
        return partial(_rebound(then.func, memo), *args, **keywords)
    raise GameError("`then` must be a method of the game, or a `functools.partial` of one")


def _copied(value: Any, memo: dict[int, Any]) -> Any:
    """Do what `copy.deepcopy` does, with a short cut for the plain data that most games hold."""
    kind = type(value)
    if kind in _UNCHANGING:
        return value
    if id(value) in memo:
        return memo[id(value)]
    if kind is tuple or kind is list:
        if _UNCHANGING.issuperset(map(type, value)):
            return memo.setdefault(id(value), value[:])
        if kind is tuple:
            return tuple([_copied(each, memo) for each in value])
        items = memo[id(value)] = list[Any]()
        items.extend([_copied(each, memo) for each in value])
        return items
    if kind is dict and _UNCHANGING.issuperset(map(type, value)):
        entries = memo[id(value)] = value.copy()
        for key, each in value.items():
            if type(each) not in _UNCHANGING:
                entries[key] = _copied(each, memo)
        return entries
    return copy.deepcopy(value, memo)
