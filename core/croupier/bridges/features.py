"""Encoding any game's view as a vector of fixed length, for machine learning."""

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
NamedValues: TypeAlias = Iterator[tuple[str, float]]

BOUND = 1000.0
_SURVEY_MATCHES, _SURVEY_DECISIONS = 300, 3000


class Features:
    """An encoder from a seat's number, view and extras to a float32 vector of fixed length.

    It reads nothing else, so the vector cannot leak a hidden step. A number in the view becomes one
    scaled feature, a word or an enum is one-hot encoded, and a list gives its length and its items,
    indexed from the end.

    A view does not declare how long its lists get or which words it holds, so `of` finds the layout
    by playing seeded random matches. Words and list positions that those never reached are left
    out. Keep the layout beside a trained policy with `save`, and have the bot call
    `Features.load(path).encode(turn)`.

    >>> from croupier import Host
    >>> Features.of(Host().ruleset("pig")).names[:5]
    ('(seat 0)', '(seat 1)', 'banks.length', 'banks[-1]', 'banks[-2]')
    """

    def __init__(self, scales: Mapping[str, float]) -> None:
        self.names = tuple(scales)
        """The name of each element of the vector, such as `turn_total` or `bids[-1].face`."""
        self._scales = dict(scales)
        self._indices = {name: index for index, name in enumerate(scales)}

    @classmethod
    def of(cls, ruleset: Ruleset) -> Self:
        """Find a ruleset's features by random play, and scale each by its largest magnitude."""
        scales: dict[str, float] = {}
        for state, seat in _survey(ruleset):
            for name, number in _state_features(state, seat):
                scales[name] = max(scales.get(name, 1.0), abs(number))
        return cls(dict(sorted(scales.items())))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a layout that `save` wrote. This needs none of the game's code."""
        try:
            scales = json.loads(read_bytes(Path(path)))
            return cls({name: max(float(scale), 1.0) for name, scale in scales.items()})
        except (AttributeError, TypeError, ValueError):
            raise InputError(f"{path} holds no features; write it with `Features.save`") from None

    def save(self, path: str | Path) -> None:
        """Write the names and the scales as JSON."""
        Path(path).write_text(json.dumps(self._scales, indent=2) + "\n", encoding="utf-8")

    def encode(self, turn: Turn) -> Vector:
        """Return the vector for a bot's turn, which equals the bridges' observation there."""
        return self._vector(_observation_features(turn.seat, turn.view, turn.extras))

    def observe(self, state: State, seat: int) -> Vector:
        """Return a seat's observation of a state."""
        return self._vector(_state_features(state, seat))

    def _vector(self, named: NamedValues) -> Vector:
        vector = np.zeros(len(self.names), np.float32)
        for name, number in named:
            if name in self._indices:
                vector[self._indices[name]] = min(max(number / self._scales[name], -BOUND), BOUND)
        return vector


def _survey(ruleset: Ruleset) -> Iterator[tuple[State, int]]:
    """Yield sample positions from seeded random matches, each with a seat to observe it."""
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


def _state_features(state: State, seat: int) -> NamedValues:
    extras = views.normalised(state.game.extras(seat))
    return _observation_features(seat, state.view(seat), extras)


def _observation_features(seat: int, view: Any, extras: Mapping[str, Any]) -> NamedValues:
    """Yield the name and the unscaled value of each feature that a seat's observation has."""
    yield f"(seat {seat})", 1
    yield from _record_features("", view if isinstance(view, Message) else vars(view))
    yield from _record_features("extras.", extras)


def _record_features(prefix: str, record: Message | Mapping[Any, Any]) -> NamedValues:
    if isinstance(record, Mapping):
        for key, value in record.items():
            yield from _value_features(f"{prefix}{key}", value)
        return
    for field, value in record.ListFields():
        if field.has_presence:  # This distinguishes an unset field from a zero.
            yield f"{prefix}{field.name}.present", 1
        if field.enum_type:
            value = list(map(str, value)) if field.is_repeated else str(value)
        yield from _value_features(prefix + field.name, value)


def _value_features(name: str, value: object) -> NamedValues:
    if isinstance(value, int | float):
        yield name, value
    elif isinstance(value, Message | Mapping):
        yield from _record_features(f"{name}.", value)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        # Items are indexed from the end, so that the latest (such as the last bid) always has the
        # same name, and a list that is too long for the layout loses its oldest items.
        items = list(value)
        yield f"{name}.length", len(items)
        for index, item in enumerate(items, -len(items)):
            yield from _value_features(f"{name}[{index}]", item)
    else:
        yield f"{name}={value}", 1
