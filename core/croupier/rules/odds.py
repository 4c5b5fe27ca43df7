"""Exact chance: the ways in which a roll can fall."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from types import MappingProxyType

from croupier.errors import InputError
from croupier.rules.waits import Faces, faces_of

MAX_FALLS = 20_000


def odds(dice: int, sides: int | Sequence[int] = 6) -> Mapping[Faces, float]:
    """Give the chance of each way in which a Roll can fall. InputError if there are over 20,000."""
    return _odds(dice, sides if isinstance(sides, int) else tuple(sides))


@lru_cache(maxsize=256)
def _odds(dice: int, sides: int | Faces) -> Mapping[Faces, float]:
    copies = Counter(faces_of(sides))
    if math.comb(len(copies) + dice - 1, dice) > MAX_FALLS:
        raise InputError(f"a roll of {dice} dice can fall in more than {MAX_FALLS:,} ways")
    chances = {}
    for faces in combinations_with_replacement(sorted(copies, reverse=True), dice):
        orders = math.factorial(dice) // math.prod(map(math.factorial, Counter(faces).values()))
        chances[faces] = orders * math.prod(copies[face] for face in faces) / copies.total() ** dice
    return MappingProxyType(chances)
