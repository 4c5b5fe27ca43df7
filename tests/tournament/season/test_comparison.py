import numpy as np
import pytest
from scripted_season import ScriptedSeason

from croupier_tournament.season.comparison import Outcomes, compare_versions, estimate


@pytest.fixture
def season():
    return ScriptedSeason(rulesets=2)


def compare(season):
    return season.read(compare_versions, season.teams["ants"])


def test_only_the_last_two_versions_are_compared_and_only_where_both_have_played(season):
    bees, cats, first = map(season.enter, ["bees", "cats", "ants"])
    season.play([first, bees], [20, 80])
    season.play([first, bees, cats], [30, 15, 15])
    assert compare(season) == []
    second = season.enter("ants")
    assert compare(season) == []
    season.play([second, bees], [70, 30])
    [two_seats] = compare(season)
    assert (two_seats.ruleset, two_seats.newer, two_seats.older) == (1, 2, 1)
    assert two_seats.difference == pytest.approx(0.5)
    assert two_seats.interval == pytest.approx((0.38, 0.62), abs=0.005)
    assert two_seats.describe().startswith("Version 2 is clearly better than version 1: its win")
    season.play([second, bees, cats], [6, 27, 27])
    assert [(each.verdict, each.difference) for each in compare(season)][1] == ("worse", -0.4)
    season.accept("ants")
    assert compare(season) == []


def test_an_easier_field_does_not_make_a_version_look_better(season):
    weak, strong, older = map(season.enter, ["bees", "cats", "ants"])
    season.play([older, weak], [18, 2])
    season.play([older, strong], [40, 160])
    newer = season.enter("ants")
    season.play([newer, weak], [180, 20])
    season.play([newer, strong], [4, 16])
    season.play([newer, season.enter("cats")], [100, 0])
    season.play([newer, strong], [100, 0], faults={strong: "suspension"})
    [found] = compare(season)
    assert (found.verdict, found.difference, found.matches) == ("unclear", 0, 440)
    assert "cannot be told apart" in found.describe()


def test_versions_that_share_no_rival_are_not_told_apart(season):
    season.play([season.enter("ants"), season.enter("bees")], [0, 50])
    season.play([season.enter("ants"), season.enter("bees")], [50, 0])
    [found] = compare(season)
    assert (found.verdict, found.interval, found.matches) == ("unclear", (-1, 1), 0)
    assert "have not met the same rivals" in found.describe()


def test_a_few_matches_that_all_went_one_way_prove_nothing(season):
    bees = season.enter("bees")
    season.play([season.enter("ants"), bees], [0, 2])
    season.play([season.enter("ants"), bees], [2, 0])
    assert [each.verdict for each in compare(season)] == ["unclear"]


def simulate(random, seats, rivals, deals, plays, gain=0.0):
    """Play two versions, of which the newer meets the weak rivals more often.

    Each deal is played `plays` times with the same result, which is the worst case for an interval.
    """
    strengths = np.sort(random.normal(size=rivals))
    is_newer = np.repeat([False, True], deals)
    order = random.gumbel(size=(len(is_newer), rivals)) - np.outer(is_newer - 0.5, strengths)
    met = (-order).argsort(axis=1)[:, : seats - 1]
    seat = random.integers(seats, size=len(met))
    own = np.exp(gain * is_newer + 0.4 * (seat == 0))
    won = random.random(len(met)) < own / (own + np.exp(strengths[met]).sum(axis=1))
    columns = is_newer, seat, met + 1, np.arange(len(met)), won.astype(float)
    return estimate(Outcomes._make(np.repeat(each, plays, axis=0) for each in columns))


@pytest.mark.parametrize(
    ("seats", "rivals", "deals", "plays"),
    [(2, 1, (200, 6), 1), (2, 20, (60, 60), 2), (2, 8, (300, 200), 1), (4, 12, (200, 60), 1)],
)
def test_equal_versions_are_seldom_called_different(seats, rivals, deals, plays):
    random = np.random.default_rng(1)
    intervals = [simulate(random, seats, rivals, deals, plays)[1] for _ in range(600)]
    # A true rate of 5% exceeds this bound in one such test of 50.
    assert np.mean([low > 0 or high < 0 for low, high in intervals]) < 0.069


@pytest.mark.parametrize("seats", [2, 4])
def test_a_real_gain_is_found(seats):
    random = np.random.default_rng(1)
    lows = [simulate(random, seats, 12, (600, 600), 1, gain=0.7)[1][0] for _ in range(50)]
    assert np.mean(np.array(lows) > 0) > 0.9
