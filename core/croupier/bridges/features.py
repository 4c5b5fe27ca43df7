"""Any game's view as a fixed number of numbers."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any, Self, TypeAlias

import numpy as np
from google.protobuf.message import Message

from croupier.bridges.episode import next_choice
from croupier.engine.state import State
from croupier.errors import InputError
from croupier.files.reading import read_bytes
from croupier.match.turn import Turn
from croupier.rules import views
from croupier.rules.ruleset import Ruleset

Vector: TypeAlias = np.ndarray[Any, np.dtype[np.float32]]
Named: TypeAlias = Iterator[tuple[str, float]]

BOUND = 1000.0
_SURVEY_MATCHES, _SURVEY_DECISIONS = 300, 3000


class Features:
    """Turns a seat, its view and its extras into a vector. It is given nothing else to leak.

    A view does not say how long its lists get or which words it holds. So `of` finds that out
    from seeded random matches, and a trained policy keeps the answer with `save`.
    """

    def __init__(self, scales: Mapping[str, float]) -> None:
        self.names = tuple(scales)
        """What each number stands for, such as `turn_total` or `bids[-1].face`."""
        self._scales = dict(scales)
        self._indices = {name: index for index, name in enumerate(scales)}

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        """Find a ruleset's features, each scaled by the largest value that it was seen to take."""
        scales: dict[str, float] = {}
        for state, seat in _survey(ruleset):
            for name, number in _named_in(state, seat):
                scales[name] = max(scales.get(name, 1.0), abs(number))
        return cls(dict(sorted(scales.items())))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote. This needs none of the game's code."""
        try:
            scales = json.loads(read_bytes(Path(path)))
            return cls({name: max(float(scale), 1.0) for name, scale in scales.items()})
        except (AttributeError, TypeError, ValueError):
            raise InputError(f"{path} holds no features; write it with `Features.save`") from None

    def save(self, path: str | Path) -> None:
        """Write the names and the scales as JSON."""
        Path(path).write_text(json.dumps(self._scales, indent=2) + "\n", encoding="utf-8")

    def encode(self, turn: Turn) -> Vector:
        """Return the observation that the bridges give for this decision."""
        return self._vector(_named(turn.seat, turn.view, turn.extras))

    def observe(self, state: State, seat: int) -> Vector:
        """Return a seat's observation of a state."""
        return self._vector(_named_in(state, seat))

    def _vector(self, named: Named) -> Vector:
        vector = np.zeros(len(self.names), np.float32)
        for name, number in named:
            if name in self._indices:
                vector[self._indices[name]] = min(max(number / self._scales[name], -BOUND), BOUND)
        return vector


def _survey(ruleset: Ruleset) -> Iterator[tuple[State, int]]:
    rng, decisions = Random(0), 0
    for _ in range(_SURVEY_MATCHES):
        state = State(ruleset)
        while choice := next_choice(state, rng):
            yield from ((state, seat) for seat in {choice.seat, rng.randrange(ruleset.seats)})
            state.choose(rng.choice(choice.legal))
            decisions += 1
        yield from ((state, seat) for seat in range(ruleset.seats))
        if decisions >= _SURVEY_DECISIONS:
            return


def _named_in(state: State, seat: int) -> Named:
    extras = views.normalised(state.game.extras(seat))
    return _named(seat, state.view(seat), extras)


def _named(seat: int, view: Any, extras: Mapping[str, Any]) -> Named:
    yield f"(seat {seat})", 1
    yield from _members("", view if isinstance(view, Message) else vars(view))
    yield from _members("extras.", extras)


def _members(prefix: str, record: Message | Mapping[Any, Any]) -> Named:
    if isinstance(record, Mapping):
        for key, value in record.items():
            yield from _numbers(f"{prefix}{key}", value)
        return
    for field, value in record.ListFields():
        if field.has_presence:  # Or nothing would tell an unset field from a zero.
            yield f"{prefix}{field.name}.present", 1
        if field.enum_type:
            value = list(map(str, value)) if field.is_repeated else str(value)
        yield from _numbers(prefix + field.name, value)


def _numbers(name: str, value: object) -> Named:
    if isinstance(value, int | float):
        yield name, value
    elif isinstance(value, Message | Mapping):
        yield from _members(f"{name}.", value)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        # Counted from the end, the latest bid is always in one place, and is never the one lost.
        items = list(value)
        yield f"{name}.length", len(items)
        for index, item in enumerate(items, -len(items)):
            yield from _numbers(f"{name}[{index}]", item)
    else:
        yield f"{name}={value}", 1
