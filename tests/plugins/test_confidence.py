import re

import pytest

from croupier import Result


@pytest.mark.parametrize(
    ("dice", "claim", "holds"),
    [
        ((1, 2, 4, 4, 6), "a pair of fours with 6, 2, 1", True),
        ((1, 2, 4, 4, 6), "a pair of threes", True),
        ((1, 2, 4, 5, 6), "a pair of threes", False),
    ],
)
def test_the_printed_challenges(after, dice, claim, holds):
    label = after("confidence").game.shorthand(claim)
    assert after("confidence", dice, label, "challenge").waiting.places[0] == (1 if holds else 2)


def test_the_printed_full_house_is_claimed_as_two_pairs_and_passed_on(after):
    steps = [(3, 3, 3, 4, 4), "claim 4 4 3 3 1", "believe", "pass", "claim 3 3 3 4 4", "challenge"]
    assert after("confidence", *steps).waiting == Result((2, 1))


def test_five_sixes_can_only_be_challenged(after):
    assert after("confidence", (6, 6, 6, 6, 5), "claim 6 6 6 6 6").waiting == Result((2, 1))


def test_each_seat_knows_only_the_dice_that_it_has_seen(host, after):
    ruleset = host.ruleset("confidence", seats=3)
    steps = [
        (6, 6, 3, 2, 1),
        "claim 6 6 3 2 1",
        "believe",
        "keep 6 6",
        (5, 4, 4),
        "claim 6 6 4 4 1",
    ]

    def known(*more):
        views = [after(ruleset, *steps, *more).view(seat) for seat in (0, 1, 2, None)]
        return [[len(claim.cup) for claim in view.claims] + [len(view.cup)] for view in views]

    assert known() == [[5, 0, 0], [5, 3, 3], [0, 0, 0], [0, 0, 0]]
    assert known("believe") == [[5, 0, 0], [5, 3, 3], [0, 3, 3], [0, 0, 0]]
    assert known("believe", "shake") == [[5, 0, 0], [5, 3, 0], [0, 3, 0], [0, 0, 0]]
    view = after(ruleset, *steps, "challenge").view(None)
    assert (view.challenged.table, view.challenged.cup) == ([6, 6], [5, 4, 4])
    assert (view.out, view.player, view.awaiting, view.claims) == ([2], 1, "roll", [])


def test_a_pass_leaves_the_table_and_a_keep_may_take_dice_off_it(after):
    steps = [(6, 6, 3, 2, 1), "claim 6 4 3 2 1", "believe", "keep 6 6", (5, 4, 4)]
    steps += ["claim 6 5 3 2 1", "believe"]
    assert after("confidence", *steps, "pass").view(None).table == [6, 6]
    assert after("confidence", *steps, "keep 4 4").view(None).table == [4, 4]
    assert after("confidence", *steps, "shake").view(None).table == []


def test_a_lost_challenge_costs_one_life(host, after):
    ruleset = host.ruleset("confidence", ["lives"], {"lives": 2})
    lost = [(6, 4, 3, 2, 1), "claim 6 4 3 2 1", "challenge"]
    assert after(ruleset, *lost).game.extras(None) == {"lives": [2, 1]}
    assert after(ruleset, *lost, *lost).waiting == Result((1, 2))


def test_the_manuals_table_talk_means_what_it_says(after, root):
    page = (root / "docs/games/confidence.md").read_text().partition("| typed | means |")[2]
    rows = re.findall(r"\| `(.*)` \| `(.*)` \|", page.partition("\n\n")[0])
    assert len(rows) > 5
    assert [(typed, after("confidence").game.shorthand(typed)) for typed, _ in rows] == rows


@pytest.mark.parametrize(
    ("typed", "hand"),
    [
        ("two 6's", "6 6 3 2 1"),
        ("pair of aces and a six", "1 1 6 3 2"),
        ("two pair", "2 2 1 1 3"),
        ("2 pairs 2 5 6", "5 5 2 2 6"),
        ("a pair of 2s and a pair of 6s", "6 6 2 2 1"),
        ("three of a kind, fives", "5 5 5 2 1"),
        ("two 6s and three 2s", "2 2 2 6 6"),
        ("straight", "5 4 3 2 1"),
        ("straight 2-6", "6 5 4 3 2"),
        ("five-high straight", "5 4 3 2 1"),
        ("a six high straight", "6 5 4 3 2"),
        ("a pair with a 6", None),
        ("three of a kind with a 6", None),
        ("six high", "6 4 3 2 1"),
        ("five sixes", "6 6 6 6 6"),
        ("claim 3 3", "3 3 4 2 1"),
        ("claim 1 2 4 4 6", "4 4 6 2 1"),
        *[(typed, None) for typed in ("", "c", "claim", "4 4", "claim 6", "pair of 7s", "shake")],
        *[(typed, None) for typed in ("six 6s", "four 4s and two 2s", "pair of 3s with a 3")],
        *[(typed, None) for typed in ("1 2 3 4 5 6", "straight pair", "two pairs 3s and 3s")],
    ],
)
def test_table_talk(after, typed, hand):
    assert after("confidence").game.shorthand(typed) == (hand and f"claim {hand}")
