import choix
import numpy as np
import pytest

from croupier_tournament.ratings import ELO, fit, share_interval


def rate(rows, bots):
    """Fit rows of a table, each seat's share of the win, and a count."""
    tables, wins, counts = map(np.array, zip(*rows, strict=True))
    return fit(tables, wins.astype(float), counts.astype(float), np.ones(bots, bool))


def in_every_rotation(table, wins, count):
    return [(np.roll(table, by), np.roll(wins, by), count / len(table)) for by in range(len(table))]


def test_two_bots_agree_with_fastchess():
    outcomes = [([1, 0], 136), ([0, 1], 96), ([0.5, 0.5], 111)]
    ratings = rate([row for each in outcomes for row in in_every_rotation([0, 1], *each)], bots=2)
    low, high = ratings.interval(0)
    assert 2 * ratings.values[0] == pytest.approx(40.70, abs=0.05)
    assert high - low == pytest.approx(30.43, abs=0.2)


def test_tables_of_three_agree_with_choix():
    random = np.random.default_rng(1)
    tables = [random.permutation(5)[:3] for _ in range(60)]
    rows = [row for table in tables for row in in_every_rotation(table, [1, 0, 0], 3000)]
    expected = choix.ilsr_top1(5, [(int(table[0]), table[1:].tolist()) for table in tables])
    assert rate(rows, bots=5).values / ELO == pytest.approx(expected, abs=1e-4)


def test_a_seats_advantage_is_not_credited_to_the_bot_that_had_it_most():
    rows = [
        ([0, 1], [1, 0], 7000),
        ([0, 1], [0, 1], 3000),
        ([1, 0], [1, 0], 700),
        ([1, 0], [0, 1], 300),
    ]
    assert rate(rows, bots=2).values == pytest.approx([0, 0], abs=0.1)


def test_intervals_cover_the_truth_and_equal_bots_are_seldom_told_apart():
    random, pairs = np.random.default_rng(2), [(a, b) for a in range(4) for b in range(4) if a != b]
    covered = told_apart = 0
    for _ in range(500):
        wins = random.binomial(40, 0.55, len(pairs))
        rows = [(pair, [1, 0], won) for pair, won in zip(pairs, wins, strict=True)]
        ratings = rate(rows + [(pair, [0, 1], 40 - won) for pair, _, won in rows], bots=4)
        covered += sum(low < 0 < high for low, high in map(ratings.interval, range(4)))
        told_apart += any(ratings.differ(a, b, comparisons=6) for a, b in pairs)
    assert 0.93 < covered / 2000 < 0.97
    assert told_apart / 500 < 0.075


@pytest.mark.parametrize(("wins", "clear"), [(1, False), (4, False), (12, True), (10**7, True)])
def test_an_unbeaten_bot_is_finite_and_clear_only_after_enough_matches(wins, clear):
    ratings = rate(in_every_rotation([0, 1], [1, 0], wins), bots=2)
    assert np.isfinite(ratings.interval(0)).all()
    assert ratings.differ(0, 1, comparisons=1) == clear


def test_wilsons_interval():
    assert share_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert share_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
