"""The three things that a game can be waiting for: a roll, a choice, or nothing."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from croupier.rules.action import Action

Faces: TypeAlias = tuple[int, ...]
"""The dice of one roll, from high to low."""


@dataclass(slots=True)
class Roll:
    """`seat` rolls `dice` dice, and `then` is called with the faces from high to low.

    `sides` is a number up to 255, or a list of the faces themselves (1 to 255), as when a card is
    drawn from what is left of a pile. Only the seats in `seen_by` see the faces; None means all.
    A `tag` names a secret step, so that `Game.reveal` can show it later.
    `then` is a method of the game, or a `functools.partial` of one, so that a state can be copied.
    """

    seat: int
    dice: int
    then: Callable[[Faces], Wait]
    sides: int | Sequence[int] = 6
    seen_by: Collection[int] | None = None
    tag: Hashable = None


@dataclass(slots=True)
class Choice:
    """`seat` picks one of the `legal` actions, and `then` is called with it.

    If only one is legal, the host picks it. The rest is as for a Roll.
    """

    seat: int
    legal: Sequence[Action]
    then: Callable[[Action], Wait]
    seen_by: Collection[int] | None = None
    tag: Hashable = None


@dataclass(slots=True)
class Result:
    """The match is over. Each seat has a place, and a score if the game keeps one.

    Equal results share a place: 1, 2, 2, 4.
    """

    places: Sequence[int]
    scores: Sequence[float] | None = None

    @classmethod
    def by_score(cls, scores: Sequence[float]) -> Result:
        """The highest score wins."""
        return cls(rank(scores), tuple(scores))


Wait: TypeAlias = Roll | Choice | Result


def rank(merits: Sequence[Any]) -> tuple[int, ...]:
    """Turn anything that sorts into places: the greatest is first, and equals share."""
    best_first = sorted(merits, reverse=True)
    return tuple([best_first.index(merit) + 1 for merit in merits])


def faces_of(sides: int | Sequence[int]) -> Faces:
    """List the faces of a die."""
    return tuple(range(1, sides + 1) if isinstance(sides, int) else sides)
