from itertools import product

import pytest

from croupier import Choice, Roll
from croupier_dice.hands import all_hands
from croupier_dice.horses.house_rules import with_aces_wild
from croupier_dice.horses.rules import strength_of


def test_the_leaders_rolls_are_the_limit(after):
    steps = [(6, 6, 3, 2, 1), "keep 6 6", (5, 5, 4), "stand", (3, 3, 3, 2, 1)]
    state = after("horses", *steps)
    assert isinstance(state.waiting, Choice)
    assert state.text(1, "ab").splitlines() == [
        "Horses, of 2 needed: a 0, b 0. To beat: 6 6 5 5 4 (two pairs), by a.",
        "After roll 1 of 2: 3 3 3 2 1 (three of a kind).",
    ]
    state = after("horses", *steps, "keep 3 3 3", (4, 1))
    view = state.view(None)
    assert isinstance(state.waiting, Roll)
    assert (view.horses, view.leader, view.limit, view.hands) == ([0, 1], 1, 3, [])
    assert [hand.category for hand in view.last_hands] == ["two pairs", "three of a kind"]


@pytest.mark.parametrize(
    ("rules", "first", "second", "horses"),
    [
        ([], (6, 5, 4, 3, 2), (6, 4, 3, 2, 1), [0, 0]),
        ([], (6, 5, 4, 3, 2), (4, 3, 2, 1, 1), [0, 1]),
        ([], (4, 4, 6, 2, 1), (4, 4, 5, 3, 2), [1, 0]),
        (["aces-wild"], (1, 1, 1, 1, 1), (6, 6, 6, 6, 6), [0, 0]),
        (["aces-wild"], (1, 1, 2, 3, 4), (6, 6, 5, 5, 4), [1, 0]),
    ],
)
def test_who_takes_the_horse(host, after, rules, first, second, horses):
    assert after(host.ruleset("horses", rules), first, "stand", second).view(0).horses == horses


def test_wild_aces_make_the_best_hand_that_any_faces_could():
    for hand in all_hands():
        choices = product(*(range(1, 7) if face == 1 else [face] for face in hand))
        best = max(map(strength_of, {tuple(sorted(faces)) for faces in choices}))
        assert strength_of(with_aces_wild(hand)) == best
