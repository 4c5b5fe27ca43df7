"""What a game's methods return: a Roll or a Choice to wait for, or the final Result."""

from __future__ import annotations

import copyreg
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import MISSING, dataclass, fields
from inspect import Parameter, Signature
from typing import Any, TypeAlias

from croupier.rules.action import Action

Faces: TypeAlias = tuple[int, ...]
"""The faces that the dice of one roll show, sorted from high to low."""


class _SignatureFromFields:
    """Gives `help` and `inspect` the signature of a dataclass, which a compiled one lacks."""

    def __get__(self, instance: object, owner: Any) -> Signature:
        return Signature(
            [
                Parameter(
                    field.name,
                    Parameter.POSITIONAL_OR_KEYWORD,
                    default=Parameter.empty if field.default is MISSING else field.default,
                )
                for field in fields(owner)
            ]
        )


def _reduce(wait: Roll | Choice) -> tuple[Any, ...]:
    """Pickle a wait as a class with slots is pickled, whether it is compiled or not."""
    state = {field.name: getattr(wait, field.name) for field in fields(wait)}
    return copyreg.__newobj__, (type(wait),), (None, state)  # type: ignore[attr-defined]


@dataclass
class Roll:
    """A game's request for a roll: `seat` rolls `dice` dice, and the host calls `then(faces)`.

        return Roll(seat, 2, self.rolled)  # Two six-sided dice, which everyone sees.
        return Roll(seat, 5, self.rolled, seen_by=[seat], tag=("cup", seat))  # A hidden roll.

    `then` gets a tuple of the faces from high to low, and returns the next Roll, Choice or Result.
    It is a method of the game, a lambda or other function, or a `functools.partial` of one. A
    method is the fastest to copy.

    `dice` is from 1 to 1,000. `sides` is a number up to 255, or a list of the faces themselves,
    each from 1 to 255. For cards, use a Draw.

    Only the seats in `seen_by` see the faces, and None means everyone. A `tag` names a hidden step,
    so that `Game.reveal` can show it later.
    """

    seat: int
    dice: int
    then: Callable[[Faces], Wait]
    sides: int | Sequence[int] = 6
    seen_by: Collection[int] | None = None
    tag: Hashable = None

    __signature__ = _SignatureFromFields()

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)


@dataclass
class Choice:
    """A game's request for a decision: `seat` picks one of the `legal` actions.

        return Choice(seat, [Action("roll"), Action("hold")], self.decided)

    The host calls `then(action)`, which returns the next Roll, Choice or Result. Each legal action
    must be one that `Game.actions` lists. If only one is legal, the host takes it without asking
    the bot, and the replay leaves it out. That is called a forced choice.

    `then`, `seen_by` and `tag` follow the same rules as for a Roll. For simultaneous decisions, ask
    each seat in turn with a hidden choice, and then reveal them all.
    """

    seat: int
    legal: Sequence[Action]
    then: Callable[[Action], Wait]
    seen_by: Collection[int] | None = None
    tag: Hashable = None

    __signature__ = _SignatureFromFields()

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce(self)


@dataclass(slots=True)
class Result:
    """The end of a match: each seat's place, and its score if the game keeps scores.

    Both are listed in seat order. The winner has place 1. Seats that tie share a place, and the
    places after it are skipped, as in 1, 2, 2, 4. `Result.by_score` and `rank` work the places out.
    """

    places: Sequence[int]
    scores: Sequence[float] | None = None

    @classmethod
    def by_score(cls, scores: Sequence[float]) -> Result:
        """Make the result in which the highest score wins, and equal scores share a place.

        >>> Result.by_score([40, 100, 40])
        Result(places=(2, 1, 2), scores=(40, 100, 40))
        """
        return cls(rank(scores), tuple(scores))


Wait: TypeAlias = Roll | Choice | Result
"""What a game returns from `start` and from every `then` method."""


def rank(merits: Sequence[Any]) -> tuple[int, ...]:
    """Turn one comparable value for each seat into places. The greatest is first, and ties share.

    >>> rank([10, 30, 10, 5])
    (2, 1, 2, 4)

    Use tuples to break ties, and negate the values if the lowest wins.

    >>> rank([(3, 1), (3, 2)])
    (2, 1)
    """
    best_first = sorted(merits, reverse=True)
    return tuple([best_first.index(merit) + 1 for merit in merits])


def faces_of(sides: int | Sequence[int]) -> Faces:
    """List the faces of a die, given a Roll's `sides`."""
    return tuple(range(1, sides + 1) if isinstance(sides, int) else sides)
