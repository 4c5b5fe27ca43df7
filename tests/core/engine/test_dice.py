import hashlib
import itertools
import struct
from collections import Counter

import pytest

from croupier.engine.dice import DiceStream, Secret
from croupier.errors import GameError


def rolls(deal, plan, secret="test"):
    dice = DiceStream(Secret.new(secret), deal, seats=2)
    return [dice.roll(*each) for each in plan]


def block(person, *address):
    key = hashlib.sha256(b"test").digest()[:16]
    return hashlib.blake2b(struct.pack("<QII", *address), key=key, person=person).digest()


def by_the_documented_recipe(deal, run, sides):
    opening = block(b"dice", deal, run // 8, 0)[run % 8 * 8 :][:8]
    rest = (byte for depth in itertools.count(1) for byte in block(b"dice", deal, run, depth))
    for byte in itertools.chain(opening, rest):
        if byte < 256 - 256 % sides:
            yield byte % sides + 1


@pytest.mark.parametrize("sides", [2, 6, 8, 129, 255])
def test_dice_follow_the_documented_recipe(sides):
    *_, first, second = rolls(7, [(1, 1, 6), (0, 1, 6)] * 5 + [(1, 100, sides), (1, 3, sides)])
    expected = by_the_documented_recipe(deal=7, run=5 * 2 + 1, sides=sides)
    assert list(first) == sorted(itertools.islice(expected, 100), reverse=True)
    assert list(second) == sorted(itertools.islice(expected, 3), reverse=True)


def test_a_die_is_fair_where_a_plain_modulus_would_not_be():
    # With 150 sides, a modulus would make the faces up to 106 twice as likely as the rest.
    counts = Counter(itertools.chain(*rolls(1, [(0, 1000, 150)] * 150)))
    chi_squared = sum((counts[face] - 1000) ** 2 / 1000 for face in range(1, 151))
    assert chi_squared < 149 + 4 * (2 * 149) ** 0.5


def test_a_seats_dice_do_not_depend_on_how_long_earlier_turns_were():
    short = rolls(1, [(0, 2, 6), (1, 2, 6), (0, 20, 6)])
    long = rolls(1, [(0, 2, 6), (0, 2, 6), (1, 2, 6), (1, 5, 6), (0, 20, 6)])
    assert short[-1] == long[-1]


def test_each_deal_secret_and_seat_has_its_own_dice():
    plan = [(0, 50, 200), (1, 50, 200)]
    assert len({*rolls(1, plan), *rolls(2, plan), *rolls(1, plan, secret="other")}) == 6


@pytest.mark.real_secrets
def test_a_secret_without_a_seed_is_fresh():
    assert len({Secret.new().key for _ in range(5)}) == 5
    assert len(Secret.new().key) == 16


def test_bots_seeds_follow_the_documented_recipe():
    dice = DiceStream(Secret.new("test"), deal=7, seats=2)
    seeds = [dice.seed(1) for _ in range(16)]
    assert tuple(seeds[8:]) == struct.unpack("<16I", block(b"bots", 7, 1, 0))[1::2]


def test_sides_may_be_listed():
    assert set(*rolls(1, [(0, 100, [3, 9])])) == {3, 9}


@pytest.mark.parametrize(
    ("count", "sides"), [(0, 6), (1001, 6), (1.5, 6), (1, 0), (1, 256), (1, (0, 1))]
)
def test_impossible_dice_are_the_games_fault(count, sides):
    with pytest.raises(GameError):
        rolls(1, [(0, count, sides)])
