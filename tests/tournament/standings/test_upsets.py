import numpy as np
import pytest

from croupier_tournament.standings.ratings import ELO
from croupier_tournament.standings.upsets import upset_chance

SIXTY_FORTY = ELO * np.log(0.6 / 0.4)


@pytest.mark.parametrize(
    ("matches", "chance"),
    [(1, 0.4), (3, 0.352), (7, 0.289792), (2, 0.16 + 0.48 * 0.16 / 0.52), (101, 0.0208967)],
)
def test_two_bots_follow_the_binomial_distribution(matches, chance):
    assert upset_chance([0, SIXTY_FORTY], matches, "wins") == pytest.approx(chance, rel=1e-4)


@pytest.mark.parametrize("rank_by", ["wins", "score"])
@pytest.mark.parametrize("bots", [2, 3, 6])
def test_equal_bots_have_equal_chances_and_a_long_series_finds_the_best(bots, rank_by):
    assert upset_chance([5] * bots, 7, rank_by) == pytest.approx(1 - 1 / bots, abs=0.01)
    assert upset_chance([50] + [0] * (bots - 1), 100_000, rank_by) < 1e-6


@pytest.mark.parametrize("matches", [1, 9])
def test_a_hopeless_third_bot_changes_nothing_in_a_series_for_score(matches):
    alone = upset_chance([SIXTY_FORTY, 0], matches, "score")
    assert upset_chance([SIXTY_FORTY, 0, -5000], matches, "score") == pytest.approx(alone, abs=0.01)
