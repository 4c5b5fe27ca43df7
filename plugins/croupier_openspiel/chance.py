"""Drawing one of several outcomes with exactly its probability, from fair dice.

This is the interval algorithm. The outcomes divide an interval in proportion to their weights. Each
roll narrows the interval to one of its equal parts, until what is left lies within one outcome.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import TypeAlias

Weights: TypeAlias = tuple[int, ...]
"""A whole number for each outcome, in proportion to its probability, with no common factor."""

_MOST_SIDES = 255
_LARGEST_DENOMINATOR, _ROUNDING_ERROR = 10**6, 1e-12


@lru_cache(maxsize=4096)
def weights_of(probabilities: tuple[float, ...]) -> Weights:
    """Turn probabilities into weights. A float that stands for a fraction, like 1/3, becomes it."""
    return _reduced(_whole([_fraction(each) for each in probabilities]))


def outcome_of(weights: Weights) -> int | None:
    """Return the index of the only outcome that is still possible, or None if there are several."""
    return weights.index(1) if sum(weights) == 1 else None


@lru_cache(maxsize=4096)
def sides_for(total: int) -> int:
    """Choose the next die, given the sum of the weights. One that divides it wastes no roll."""
    return next((n for n in range(_MOST_SIDES, 1, -1) if total % n == 0), _MOST_SIDES)


@lru_cache(maxsize=4096)
def after_roll(weights: Weights, face: int) -> Weights:
    """Return the weights within the part of the interval that a face stands for."""
    total = sum(weights)
    sides, start, end = sides_for(total), (face - 1) * total, face * total
    edges = [min(max(edge * sides, start), end) for edge in accumulate(weights, initial=0)]
    return _reduced([high - low for low, high in pairwise(edges)])


def _fraction(probability: float) -> Fraction:
    exact = Fraction(probability)
    simple = exact.limit_denominator(_LARGEST_DENOMINATOR)
    return simple if math.isclose(simple, exact, rel_tol=_ROUNDING_ERROR) else exact


def _whole(fractions: Sequence[Fraction]) -> list[int]:
    denominator = math.lcm(*(each.denominator for each in fractions))
    return [int(each * denominator) for each in fractions]


def _reduced(weights: Sequence[int]) -> Weights:
    factor = math.gcd(*weights)
    return tuple([weight // factor for weight in weights])
