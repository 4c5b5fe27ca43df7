import math

import pytest

from croupier import Result


def test_a_one_loses_the_turn_and_double_ones_the_bank(host, after):
    banked = [(6, 5), "hold", (2, 1), (4, 4), "roll"]
    assert after(host.ruleset("pig"), *banked, (1, 3)).view(0).banks == [11, 0]
    assert after(host.ruleset("pig"), *banked, (1, 1)).view(0).banks == [0, 0]


def test_one_die_never_loses_the_bank(host, after):
    view = after(host.ruleset("pig", ["one-die"]), [6], "hold", [1], [4], "roll", [1]).view(0)
    assert (view.banks, view.roller, view.turn_total) == ([6, 0], 1, 0)


def test_reaching_the_goal_wins_at_once(host, after):
    state = after(host.ruleset("pig", [], {"goal": 10}, 4), (2, 1), (2, 2), "hold", (6, 5))
    assert state.waiting == Result((3, 2, 1, 3), (0, 4, 11, 0))


@pytest.mark.parametrize(("roll", "total"), [((1, 1), 25), ((4, 4), 16), ((6, 5), 11), ((3, 1), 0)])
def test_big_pig_scores_doubles_and_never_loses_the_bank(host, after, roll, total):
    view = after(host.ruleset("pig", ["big-pig"]), (6, 5), "hold", (2, 1), roll).view(0)
    assert (view.banks, view.turn_total, view.roller) == ([11, 0], total, total == 0)


def assert_close(share, exact, matches):
    assert abs(share - exact) < 3.5 * math.sqrt(exact * (1 - exact) / matches)


@pytest.mark.slow
def test_hold_at_20_beats_hold_at_10_as_often_as_it_should(croupier, league):
    bots = {"twenty": "hold-at:limit=20", "ten": "hold-at:limit=10"}
    result = croupier.json("league", "run", league(bots, [{"id": "pig"}], meetings=30_000))
    best = result["games"][0]["standings"][0]
    assert best["bot"] == "twenty"
    assert_close(best["win_share"], 0.567352, 30_000)


@pytest.mark.parametrize(("rules", "exact"), [([], 0.520151), (["one-die"], 0.5347)])
@pytest.mark.slow
def test_going_first_is_worth_what_it_should_be(croupier, league, rules, exact):
    file = league(
        {"a": "hold-at", "b": "hold-at"}, [{"id": "pig", "rules": rules}], meetings=15_000
    )
    assert_close(croupier.json("league", "run", file)["games"][0]["wins_by_seat"][0], exact, 15_000)


@pytest.mark.parametrize("bot", ["baseline", "hold-at:limit=9", "perfect"])
def test_a_bot_that_cannot_play_hog_says_so_before_play(croupier, data, bot):
    arguments = "play", "pig", bot, "random", "--rule", "hog", "--plugin", data / "hog.py"
    assert f"bot `{bot}` cannot play pig + hog" in croupier.refusal(*arguments)


def test_baseline_plays_a_rule_whose_new_action_it_may_ignore(croupier, pig_rule):
    lines = (
        "def actions(self): return [*super().actions(), type(super().actions()[0])('pass')]",
        "def legal(self): return self.actions()",
    )
    arguments = "pig", "baseline", "hold-at", "--rule", "odd", "--plugin", pig_rule("odd", *lines)
    assert not croupier.json("play", *arguments).get("faults")
