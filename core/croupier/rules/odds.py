"""The exact probability distribution of a roll."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations, combinations_with_replacement
from types import MappingProxyType

from croupier.errors import InputError
from croupier.rules.draw import Draw
from croupier.rules.waits import Faces, Roll, faces_of

MAX_ROLL_OUTCOMES = 20_000


def odds(dice: int, sides: int | Sequence[int] = 6) -> Mapping[Faces, float]:
    """Return the probability of each outcome of rolling `dice` dice.

    An outcome is a tuple of faces from high to low. `sides` is the number of sides or a list of the
    faces, as for a Roll. Raise InputError if there are more than 20,000 outcomes.

    >>> dict(odds(2, sides=2))
    {(2, 2): 0.25, (2, 1): 0.5, (1, 1): 0.25}
    """
    return _odds(dice, sides if isinstance(sides, int) else tuple(sides))


def odds_of(roll: Roll) -> Mapping[Faces, float]:
    """Return the probability of each outcome of a Roll or a Draw, within the limit of `odds`."""
    if not isinstance(roll, Draw):
        return odds(roll.dice, roll.sides)
    if (hands := math.comb(len(roll.sides), roll.dice)) > MAX_ROLL_OUTCOMES:
        raise InputError(f"a draw of {roll.dice} has more than {MAX_ROLL_OUTCOMES:,} outcomes")
    ways = Counter(combinations(roll.sides[::-1], roll.dice))
    return {faces: count / hands for faces, count in ways.items()}


@lru_cache(maxsize=256)
def _odds(dice: int, sides: int | Faces) -> Mapping[Faces, float]:
    copies = Counter(faces_of(sides))
    if math.comb(len(copies) + dice - 1, dice) > MAX_ROLL_OUTCOMES:
        raise InputError(f"a roll of {dice} dice has more than {MAX_ROLL_OUTCOMES:,} outcomes")
    chances = {}
    for faces in combinations_with_replacement(sorted(copies, reverse=True), dice):
        orders = math.factorial(dice) // math.prod(map(math.factorial, Counter(faces).values()))
        chances[faces] = orders * math.prod(copies[face] for face in faces) / copies.total() ** dice
    return MappingProxyType(chances)
