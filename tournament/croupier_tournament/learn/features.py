"""Turns any game's position into named numbers, by reading the attributes of its Game object."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from enum import Enum
from functools import cache
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from croupier.engine.position import Position
from croupier.rules.waits import Choice, Roll

Matrix: TypeAlias = NDArray[np.float32]
Features: TypeAlias = Iterator[tuple[str, float]]

MOST_FEATURES = 600
_DEEPEST = 6
_FIRST_ITEMS, _LAST_ITEMS, _LONGEST_WORD, _LONGEST_TEXT = 16, 2, 24, 200
_ONE_HOT_NUMBERS = range(-1, 13)
_SCALARS = frozenset({int, float, bool, str, type(None)})
_MOST_CACHED = 200_000


class Encoder:
    """Encodes positions as rows of a matrix, with a column for each of `names`."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._columns = {name: column for column, name in enumerate(names)}
        self._cache: dict[tuple[str, Any], tuple[list[int], list[float]]] = {}

    @classmethod
    def of(cls, positions: Iterable[Position]) -> "Encoder":
        """Choose the features that vary most often among some positions."""
        counts: Counter[tuple[str, float]] = Counter()
        total = 0
        for position in positions:
            total += 1
            counts.update(each for part in _parts(position) for each in _features(*part))
        present, commonest = Counter[str](), Counter[str]()
        for (name, _), count in counts.items():
            present[name] += count
            commonest[name] = max(commonest[name], count)
        varying = {n: total - max(commonest[n], total - present[n]) for n in sorted(present)}
        chosen = sorted(varying, key=lambda name: -varying[name])[:MOST_FEATURES]
        return cls(sorted(name for name in chosen if varying[name] > 0))

    def encode(self, positions: Iterable[Position]) -> Matrix:
        """Return a row for each position."""
        rows = [self.row(position) for position in positions]
        return np.array(rows, np.float32).reshape(len(rows), len(self.names))

    def row(self, position: Position) -> Matrix:
        """Return a position's features. One that has no column is left out."""
        columns: list[int] = []
        numbers: list[float] = []
        for part in _parts(position):
            known = self._cache.get(part) or self._look_up(part)
            columns += known[0]
            numbers += known[1]
        row = np.zeros(len(self.names), np.float32)
        row[columns] = numbers
        return row

    def _look_up(self, part: tuple[str, Any]) -> tuple[list[int], list[float]]:
        if len(self._cache) == _MOST_CACHED:
            self._cache.clear()
        found = {self._columns[n]: number for n, number in _features(*part) if n in self._columns}
        known = self._cache[part] = list(found), list(found.values())
        return known


def _parts(position: Position) -> list[tuple[str, Any]]:
    """Break a position into named scalars and tuples of them, which recur and can be cached."""
    _, game, wait = position
    assert isinstance(wait, Roll | Choice)
    parts: list[tuple[str, Any]] = [
        ("(seat)", wait.seat),
        ("(dice)", wait.dice if isinstance(wait, Roll) else 0),
    ]
    for name, value in _attributes(game).items():
        if name != "_audience":
            _add_parts(name, value, parts, _DEEPEST)
    return parts


def _add_parts(name: str, value: Any, parts: list[tuple[str, Any]], depth: int) -> None:
    if type(value) in _SCALARS:
        parts.append((name, value))
    elif depth == 0:
        return
    elif isinstance(value, list | tuple):
        if _SCALARS.issuperset(map(type, value)):
            parts.append((name, tuple(value)))
            return
        parts.append((f"{name}.length", len(value)))
        for index in _indices(len(value)):
            _add_parts(f"{name}[{index}]", value[index], parts, depth - 1)
    elif isinstance(value, dict):
        for key, each in value.items():
            _add_parts(f"{name}.{key}", each, parts, depth - 1)
    elif isinstance(value, str | Enum):
        parts.append((name, str(value)))
    elif isinstance(value, Set):
        parts.append((name, tuple(sorted(map(str, value)))))
    elif isinstance(value, np.ndarray | np.generic):
        _add_parts(name, value.tolist(), parts, depth)
    elif isinstance(value, Collection):
        _add_parts(name, dict(value) if isinstance(value, Mapping) else list(value), parts, depth)
    elif callable(value) or isinstance(value, ModuleType):
        return
    elif fields := _attributes(value):
        _add_parts(name, fields, parts, depth)
    elif any("__str__" in vars(each) for each in type(value).__mro__[:-1]):
        parts.append((name, str(value)))  # An object from another language, as in OpenSpiel.


def _attributes(value: object) -> dict[str, Any]:
    cls: type = type(value)
    slots = {name: getattr(value, name, None) for name in _slots_of(cls)}
    return slots | getattr(value, "__dict__", {})


@cache
def _slots_of(cls: type) -> list[str]:
    return [name for each in cls.__mro__ for name in vars(each).get("__slots__", ())]


def _indices(length: int) -> list[int]:
    """List the items of a list that get features: the first ones, and the last ones again."""
    return [*range(min(length, _FIRST_ITEMS)), *range(-min(length, _LAST_ITEMS), 0)]


def _features(name: str, value: Any) -> Features:
    if isinstance(value, tuple):
        yield f"{name}.length", len(value)
        for item, count in Counter(value).items():
            if isinstance(item, str) or item in _ONE_HOT_NUMBERS:
                yield f"{name}.count({_plain(item)})", count
        for index in _indices(len(value)):
            yield from _features(f"{name}[{index}]", value[index])
    elif isinstance(value, str) and (len(value) > _LONGEST_WORD or "\n" in value):
        yield from ((f"{name}[{at}]={c}", 1) for at, c in enumerate(value[:_LONGEST_TEXT]))
    elif isinstance(value, str | None):
        yield f"{name}={value}", 1
    else:
        yield name, max(min(value, 1e9), -1e9) if value == value else 0  # NaN is unequal to itself.
        if value in _ONE_HOT_NUMBERS:
            yield f"{name}={_plain(value)}", 1


def _plain(value: Any) -> object:
    """Write 1, 1.0 and True alike, because they are one key of the cache."""
    return value if isinstance(value, str) else int(value)
