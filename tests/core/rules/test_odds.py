from collections import Counter
from itertools import product

import pytest

from croupier import InputError, odds


@pytest.mark.parametrize(("dice", "sides"), [(1, 1), (2, 6), (5, 6), (3, [2, 9, 2, 5])])
def test_the_odds_are_those_of_counting_every_roll(dice, sides):
    faces = range(1, sides + 1) if isinstance(sides, int) else sides
    ways = Counter(tuple(sorted(roll, reverse=True)) for roll in product(faces, repeat=dice))
    assert odds(dice, sides) == {roll: count / ways.total() for roll, count in ways.items()}


def test_a_roll_with_too_many_ways_is_refused():
    with pytest.raises(InputError, match="more than 20,000 outcomes"):
        odds(1000, 255)
