import choix
import numpy as np
import pytest

from croupier_tournament.standings.ratings import (
    ELO,
    Wins,
    effective_sample_sizes,
    fit_ratings,
    wilson_interval,
)

WIN, LOSS, TIE = [1, 0], [0, 1], [1, 1]


def fresh(rows):
    """Make matches with deals of their own, from rows of a table, who came first, and a count."""
    tables, firsts, counts = map(np.array, zip(*rows, strict=True))
    return Wins(tables.repeat(counts, 0), firsts.repeat(counts, 0) > 0, np.arange(counts.sum()))


def rate(wins):
    return fit_ratings(wins, np.ones(wins.tables.max() + 1, bool))


def in_every_rotation(table, firsts, count):
    return [(np.roll(table, by), np.roll(firsts, by), count) for by in range(len(table))]


def gap_and_margin(ratings):
    low, high = ratings.interval(0)
    return 2 * ratings.values[0], high - low


def test_two_bots_agree_with_fastchess():
    rows = [([0, 1], WIN, 68), ([0, 1], LOSS, 48), ([0, 1], TIE, 56)]
    rows += [([1, 0], LOSS, 68), ([1, 0], WIN, 48), ([1, 0], TIE, 55)]
    gap, margin = gap_and_margin(rate(fresh(rows)))
    assert gap == pytest.approx(40.70, abs=0.05)
    assert margin == pytest.approx(30.43, abs=0.2)


def test_repeated_deals_agree_with_the_pairs_of_fastchess():
    pairs = [(LOSS, LOSS)] * 34 + [(TIE, TIE)] * 63 + [(WIN, WIN)] * 75
    pairs += [(LOSS, TIE), (TIE, LOSS)] * 27 + [(WIN, TIE), (TIE, WIN)] * 32
    rows = [row for a, b in pairs for row in (([0, 1], a, 1), ([1, 0], b[::-1], 1))]
    gap, margin = gap_and_margin(rate(fresh(rows)._replace(deals=np.arange(len(rows)) // 2)))
    assert gap == pytest.approx(55.58, abs=0.05)
    assert margin == pytest.approx(27.65, abs=0.2)


def test_the_published_strengths_of_choix_come_out():
    # A fit has one size of table, so bot 3, which never wins, fills up the two smaller ones.
    tables = [[0, 1, 3], [1, 2, 3], [2, 0, 1]]
    wins = fresh([row for table in tables for row in in_every_rotation(table, [1, 0, 0], 10_000)])
    strengths = fit_ratings(wins, np.arange(4) < 3).values[:3] / ELO
    assert strengths == pytest.approx([0.16040, -0.32081, 0.16040], abs=2e-5)


@pytest.mark.parametrize("seats", [2, 3, 5])
def test_any_size_of_table_agrees_with_choix(seats):
    random = np.random.default_rng(1)
    tables = [random.permutation(6)[:seats] for _ in range(60)]
    firsts = np.arange(seats) == 0
    wins = fresh([row for table in tables for row in in_every_rotation(table, firsts, 300)])
    expected = choix.ilsr_top1(6, [(int(table[0]), table[1:].tolist()) for table in tables])
    assert rate(wins).values / ELO == pytest.approx(expected, abs=1e-4)


def test_a_seats_advantage_is_not_credited_to_the_bot_that_had_it_most():
    rows = [([0, 1], WIN, 7000), ([0, 1], LOSS, 3000), ([1, 0], WIN, 700), ([1, 0], LOSS, 300)]
    assert rate(fresh(rows)).values == pytest.approx([0, 0], abs=0.1)


def test_a_match_that_nobody_won_is_left_out():
    rows = in_every_rotation([0, 1], WIN, 30) + in_every_rotation([0, 1], LOSS, 10)
    plain, padded = rate(fresh(rows)), rate(fresh([*rows, ([0, 1], [0, 0], 500)]))
    assert padded.interval(0) == pytest.approx(plain.interval(0))


@pytest.mark.parametrize("luck", ["fresh", "shared by the seat", "shared by the bot"])
def test_intervals_cover_the_truth_and_equal_bots_are_seldom_told_apart(luck):
    random, leagues, bots, seats, deals = np.random.default_rng(2), 300, 5, 3, 150
    ratings_covered = shares_covered = told_apart = 0
    for _ in range(leagues):
        table = random.random((deals, bots)).argsort(axis=1)[:, :seats]
        dealt = random.normal(size=table.shape) * (0 if luck == "fresh" else 2)
        turns = [by * (luck == "shared by the bot") for by in range(seats)]
        tables = np.stack([np.roll(table, by, 1) for by in range(seats)], 1).reshape(-1, seats)
        merits = np.stack([np.roll(dealt, by, 1) for by in turns], 1).reshape(-1, seats)
        merits += random.normal(size=merits.shape)
        wins = Wins(tables, merits == merits.max(1, keepdims=True), np.arange(len(tables)) // seats)

        ratings = rate(wins)
        shares = np.bincount(tables[wins.firsts]) / np.bincount(tables.ravel())
        worth = effective_sample_sizes(wins, shares)
        ratings_covered += sum(low < 0 < high for low, high in map(ratings.interval, range(bots)))
        shares_covered += sum(a < 1 / 3 < b for a, b in map(wilson_interval, shares * worth, worth))
        told_apart += ratings.significantly_above().any()
    assert 0.93 < ratings_covered / (leagues * bots) < 0.97
    assert 0.93 < shares_covered / (leagues * bots) < 0.97
    assert told_apart / leagues < 0.075


@pytest.mark.parametrize(("wins", "clear"), [(1, False), (2, False), (6, True), (10**5, True)])
def test_an_unbeaten_bot_is_finite_and_clear_only_after_enough_matches(wins, clear):
    ratings = rate(fresh(in_every_rotation([0, 1], WIN, wins)))
    assert np.isfinite(ratings.interval(0)).all()
    assert ratings.significantly_above().tolist() == [[False, clear], [False, False]]


def test_wilsons_interval():
    assert wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_fresh_deals_without_ties_are_worth_their_number():
    wins = fresh([([0, 1], WIN, 30), ([0, 1], LOSS, 10)])
    assert effective_sample_sizes(wins, np.array([0.75, 0.25])) == pytest.approx([40, 40])
