from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from croupier_openspiel.chance import after_roll, outcome_of, sides_for, weights_of


def odds_after(weights, rolls):
    """Return each outcome's exact chance within some rolls. None stands for still undecided."""
    if (outcome := outcome_of(weights)) is not None or not rolls:
        return Counter({outcome: Fraction(1)})
    odds, sides = Counter(), sides_for(sum(weights))
    for after, faces in Counter(after_roll(weights, f) for f in range(1, sides + 1)).items():
        for outcome, chance in odds_after(after, rolls - 1).items():
            odds[outcome] += chance * faces / sides
    return odds


@pytest.mark.parametrize(
    ("fractions", "rolls"),
    [
        (["1"], 0),
        (["1/3"] * 3, 1),
        (["9/10", "0", "1/10"], 1),
        (["1/36"] * 6 + ["1/18"] * 15, 1),
        (["1/312"] * 312, 2),
        (["1/1000", "999/1000"], 2),
    ],
)
def test_fractions_come_out_exactly_in_few_rolls(fractions, rolls):
    exact = list(map(Fraction, fractions))
    odds = odds_after(weights_of(tuple(map(float, exact))), rolls)
    assert [odds[outcome] for outcome in range(len(exact))] == exact


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.floats(1e-9, 1), min_size=2, max_size=4))
def test_any_odds_are_approached_from_below_as_more_dice_are_rolled(sizes):
    probabilities = tuple(size / sum(sizes) for size in sizes)
    odds = odds_after(weights := weights_of(probabilities), rolls=6)
    assert odds[None] < 1e-3
    for outcome, probability in enumerate(probabilities):
        exact = Fraction(weights[outcome], sum(weights))
        assert odds[outcome] <= exact <= odds[outcome] + odds[None]
        assert exact == pytest.approx(probability, rel=1e-9)
