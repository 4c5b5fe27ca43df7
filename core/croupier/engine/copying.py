"""Deep copies of a game and of what it waits for, with a fast path for plain data."""

import copy
from collections.abc import Callable
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias

from croupier.errors import GameError
from croupier.rules.action import Action
from croupier.rules.draw import Draw, cards_in
from croupier.rules.game import Game
from croupier.rules.waits import Choice, Roll, Wait

Memo: TypeAlias = dict[int, Any]
"""The copies made so far, by the id of each original, as `copy.deepcopy` keeps them."""

_IMMUTABLE = frozenset({int, float, bool, str, bytes, range, type(None), Action})


def memo_without_audience(game: Game) -> Memo:
    """Start a memo with which the copy of a game has no audience."""
    return {} if game._audience is None else {id(game._audience): None}


def copy_game(game: Game, memo: Memo) -> Game:
    """Copy a game attribute by attribute, or with its own `__deepcopy__` if it has one."""
    if hasattr(game, "__deepcopy__"):
        return _copy_by_own_method(game, memo)
    twin = memo[id(game)] = object.__new__(type(game))
    vars(twin).update(_deep_copy(vars(game), memo))
    if isinstance(state := object.__getstate__(game), tuple):
        for slot, value in state[1].items():
            setattr(twin, slot, _deep_copy(value, memo))
    return twin


def copy_wait(wait: Wait, memo: Memo) -> Wait:
    """Copy a wait so that it refers to the copy of its game, which must be in `memo`."""
    if isinstance(wait, Draw):
        receive, seen_by = _rebind(wait.receive, memo), _deep_copy(wait.seen_by, memo)
        pile = cards_in(wait.deck, wait.sides)
        return Draw(wait.seat, wait.dice, receive, wait.deck, pile, seen_by, wait.tag)
    if isinstance(wait, Roll):
        then, sides = _rebind(wait.then, memo), _deep_copy(wait.sides, memo)
        return Roll(wait.seat, wait.dice, then, sides, _deep_copy(wait.seen_by, memo), wait.tag)
    if isinstance(wait, Choice):
        then, legal = _rebind(wait.then, memo), _deep_copy(wait.legal, memo)
        return Choice(wait.seat, legal, then, _deep_copy(wait.seen_by, memo), wait.tag)
    return wait


def _copy_by_own_method(game: Game, memo: Memo) -> Game:
    twin = copy.deepcopy(game, memo)
    twin._audience = None
    # The method need not use the memo, and yet the wait may hold one of the game's attributes.
    for name, value in vars(game).items():
        if type(value) not in (*_IMMUTABLE, tuple) and type(vars(twin).get(name)) is type(value):
            memo.setdefault(id(value), vars(twin)[name])
    return twin


def _rebind(then: Callable[..., Wait], memo: Memo) -> Callable[..., Wait]:
    """Return a `then` callback that is bound to the copy of the game instead of the original."""
    if isinstance(then, MethodType):
        return MethodType(then.__func__, _deep_copy(then.__self__, memo))
    if isinstance(then, partial):
        args, keywords = _deep_copy(then.args, memo), _deep_copy(then.keywords, memo)
        return partial(_rebind(then.func, memo), *args, **keywords)
    if isinstance(then, FunctionType):
        return memo.get(id(then)) or _copy_function(then, memo)
    raise GameError("`then` must be a method, a function, or a `functools.partial` of one")


def _deep_copy(value: Any, memo: Memo) -> Any:
    """Do what `copy.deepcopy` does, but faster for plain data, and copy closures too."""
    kind = type(value)
    if kind in _IMMUTABLE:
        return value
    if id(value) in memo:
        return memo[id(value)]
    if kind is tuple or kind is list:
        if _IMMUTABLE.issuperset(map(type, value)):
            return memo.setdefault(id(value), value[:])
        if kind is tuple:
            return tuple([_deep_copy(each, memo) for each in value])
        items = memo[id(value)] = list[Any]()
        items.extend([_deep_copy(each, memo) for each in value])
        return items
    if kind is dict and _IMMUTABLE.issuperset(map(type, value)):
        entries = memo[id(value)] = value.copy()
        for key, each in value.items():
            if type(each) not in _IMMUTABLE:
                entries[key] = _deep_copy(each, memo)
        return entries
    if kind is FunctionType and "<locals>" in value.__qualname__:
        return _copy_function(value, memo)
    return value if kind is ModuleType else copy.deepcopy(value, memo)


def _copy_function(function: FunctionType, memo: Memo) -> FunctionType:
    """Copy a function with the variables that it captured, which `copy.deepcopy` would share."""
    cells = function.__closure__ or ()
    new_cells = [cell for cell in cells if id(cell) not in memo]
    closure = tuple(memo.setdefault(id(cell), CellType()) for cell in cells)
    twin = FunctionType(function.__code__, function.__globals__, function.__name__, None, closure)
    memo[id(function)] = twin
    twin.__defaults__ = _deep_copy(function.__defaults__, memo)
    twin.__kwdefaults__ = _deep_copy(function.__kwdefaults__, memo)
    vars(twin).update(_deep_copy(vars(function), memo))
    for cell in new_cells:
        try:
            captured = cell.cell_contents
        except ValueError:  # The variable has not been assigned yet.
            continue
        memo[id(cell)].cell_contents = _deep_copy(captured, memo)
    return twin
