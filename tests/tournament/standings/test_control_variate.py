import numpy as np
import pytest

from croupier_tournament.standings.control_variate import luck_weights


@pytest.mark.parametrize("slope", [0, 0.4, 1])
def test_the_weight_finds_how_much_of_the_luck_is_real(slope):
    luck, skill = np.random.default_rng(1).normal(size=(2, 5000))
    weights = luck_weights(slope * luck + skill, luck)
    assert (weights[0], weights[-1]) == (1, pytest.approx(slope, abs=0.05))


def test_a_deal_has_no_say_in_its_own_weight():
    results, luck = np.random.default_rng(1).normal(size=(2, 50))
    before = luck_weights(results, luck)
    results[30], luck[30] = 5, 5
    after = luck_weights(results, luck)
    assert list(before[:31]) == list(after[:31])
    assert before[31] != after[31]
