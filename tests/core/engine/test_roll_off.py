from collections import Counter

import pytest

from croupier import Host
from croupier.engine.dice import Secret
from croupier.engine.roll_off import roll_off


@pytest.mark.parametrize(("game", "dice"), [("horses", 1), ("pig", 2), ("martinetti", 3)])
def test_the_highest_sum_sits_first_and_ties_roll_again_among_themselves(host, game, dice):
    ruleset = host.ruleset(game, seats=10)
    for seed in range(20):
        order, heats = roll_off(ruleset, Secret.new(str(seed)))
        sums = [[] for _ in order]
        for heat in heats:
            assert len({tuple(sums[roll.seat]) for roll in heat}) == 1 < len(heat)
            for seat, faces in heat:
                assert len(faces) == dice
                sums[seat].append(sum(faces))
        assert sums == sorted(sums, reverse=True)
        assert len(set(map(tuple, sums))) == 10
        assert [order[roll.seat] for roll in heats[0]] == list(range(10))


def test_every_order_is_as_likely(host):
    ruleset = host.ruleset("aces")
    orders = Counter(tuple(roll_off(ruleset, Secret.new(str(n))).order) for n in range(3000))
    assert len(orders) == 6
    assert all(abs(count - 500) < 3.5 * (3000 / 6 * 5 / 6) ** 0.5 for count in orders.values())


def test_nobody_rolls_alone_or_in_a_game_with_no_roll_off(pig_rule):
    host = Host([pig_rule("orderly", "roll_off = 0")])
    assert roll_off(host.ruleset("drop-dead", seats=1), Secret.new()) == ([0], [])
    assert roll_off(host.ruleset("pig", ["orderly"], seats=3), Secret.new()) == ([0, 1, 2], [])
