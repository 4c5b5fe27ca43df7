import math

import numpy as np
import pytest

from croupier_tournament.lab.intervals import ScoreSample, log_wealth


def scores_of(counts):
    return np.linspace(0, 1, len(counts))


def elo(share):
    return 400 * math.log10(share / (1 - share))


@pytest.mark.parametrize(
    ("counts", "rating", "reach"),
    [([96, 111, 136], 40.70, 30.43), ([34, 54, 63, 64, 75], 55.58, 27.65)],
)
def test_a_planned_interval_agrees_with_fastchess(counts, rating, reach):
    low, high = map(elo, ScoreSample(np.repeat(scores_of(counts), counts)).interval(planned=True))
    # Theirs is symmetric in the share, and ours follows the skew of the scores a little.
    assert (high - low) / 2 == pytest.approx(reach, abs=0.1)
    assert (high + low) / 2 == pytest.approx(rating, abs=0.5)


@pytest.mark.parametrize(
    ("counts", "ratio"),
    [([21_184, 40_708, 21_404], -1.57), ([223, 9863, 21_279, 10_037, 246], -3.07)],
)
def test_the_best_stakes_make_the_log_likelihood_ratio_of_fastchess(counts, ratio):
    def best(rating):
        share, stakes = 1 / (1 + 10 ** (-rating / 400)), np.linspace(-0.05, 0.05, 10_001)
        return log_wealth(scores_of(counts), np.array(counts), share, stakes).max()

    assert best(0.5) - best(2.5) == pytest.approx(ratio, abs=0.005)


@pytest.mark.parametrize("planned", [False, True])
@pytest.mark.parametrize("score", [0, 0.5, 1])
def test_scores_that_are_all_alike_give_an_interval_that_narrows_round_them(score, planned):
    widths = []
    for count in (0, 5, 50, 5000):
        low, high = ScoreSample([score] * count).interval(planned=planned)
        assert 0 <= low <= score <= high <= 1
        widths.append(high - low)
    assert widths[0] == 1
    assert widths == sorted(widths, reverse=True)
    assert 0 < widths[-1] < 0.005


def test_a_planned_interval_covers_the_mean_95_times_in_100():
    rng = np.random.default_rng(1)
    samples = rng.binomial(2, 0.3, (1000, 150)) / 2
    intervals = np.array([ScoreSample(each).interval(planned=True) for each in samples])
    assert np.mean((intervals[:, 0] < 0.3) & (intervals[:, 1] > 0.3)) == pytest.approx(
        0.95, abs=0.02
    )
