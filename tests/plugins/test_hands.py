from collections import Counter
from itertools import pairwise, product

from croupier_dice.hands import Category, all_hands, category_of, keeps_from, odds_keeping, rank_of


def test_the_rolls_of_five_dice_fall_as_the_published_counts_say():
    counts = Counter(map(category_of, product(range(1, 7), repeat=5)))
    assert [counts[category] for category in Category] == [480, 3600, 1800, 1200, 240, 300, 150, 6]


def test_hands_compare_by_category_then_groups_then_odd_dice():
    rising = "64321 65431 11432 11654 22431 22113 66554 11132 54321 65432 11166 22211 11112 66666"
    ranks = [rank_of(tuple(map(int, hand))) for hand in rising.split()]
    assert all(low < high for low, high in pairwise(ranks))
    assert (ranks[0], ranks[-1], len(all_hands())) == (0, 251, 252)


def test_equal_dice_make_one_way_to_keep_them():
    assert keeps_from((2, 6, 6, 6, 6)) == (
        *("keep 6", "keep 2", "keep 6 6", "keep 6 2"),
        *("keep 6 6 6", "keep 6 6 2", "keep 6 6 6 6", "keep 6 6 6 2"),
    )


def test_the_odds_count_every_order_of_the_rolled_dice():
    chances = odds_keeping((6, 6, 6))
    assert (chances[6, 6, 6, 6, 6], chances[6, 6, 6, 2, 1]) == (1 / 36, 2 / 36)
