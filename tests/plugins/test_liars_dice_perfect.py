from statistics import fmean

import numpy as np
import pytest

from croupier import Host, InputError
from croupier_dice.liars_dice.perfect import PERFECT
from croupier_dice.liars_dice.reader import READER
from croupier_dice.liars_dice.solver import Solver
from croupier_dice.liars_dice.tree import tree_of

ONE_DIE = {"dice": 1, "opening": 1}


def wins(replays, seat):
    assert not any(replay.faults or replay.void for replay in replays)
    return fmean(replay.places[seat] == 1 for replay in replays)


def test_the_opener_is_held_to_minus_a_ninth_and_can_make_sure_of_it(host):
    tree = tree_of(host.ruleset("liars-dice", [], ONE_DIE))
    solver = Solver(tree)
    policy = solver.solve()
    assert 2 * solver.best_response(policy, 0) - 1 == pytest.approx(-1 / 9, abs=1e-4)
    assert 2 * solver.best_response(policy, 1) - 1 == pytest.approx(1 / 9, abs=1e-4)
    assert np.array_equal(Solver(tree).solve(), policy), "the cache changed the bot"


def test_real_matches_give_the_same_value(host, play):
    ruleset = host.ruleset("liars-dice", [], ONE_DIE)
    assert wins(play(ruleset, ["perfect", "perfect"], 6000), 0) == pytest.approx(4 / 9, abs=0.02)
    assert wins(play(ruleset, ["baseline", "perfect"], 3000), 1) > 5 / 9 - 0.03


@pytest.mark.parametrize("rules", [["wild-ones", "spot-on"], ["perudo"]])
def test_perfect_follows_house_rules(host, play, rules):
    ruleset = host.ruleset("liars-dice", rules, {"dice": 1, "opening": 2})
    assert wins(play(ruleset, ["random", "perfect"], 200), 1) > 0.7


@pytest.mark.parametrize(
    "line",
    [
        "def wild_faces(self): return (1,) if len(self.bids) > 3 else ()",
        "def lost(self, loser): return super().lost(loser) if loser else self.begin_round(0)",
        "def raises(self): return super().raises()[self.cups[0][0] == 6 :]",
    ],
)
def test_a_rule_that_the_solver_cannot_follow_is_refused(write, line):
    source = f"""
        from croupier import HouseRule, hookimpl
        from croupier_dice.liars_dice import LiarsDice

        class Rule(HouseRule, LiarsDice):
            name = "mine"
            {line}

        @hookimpl
        def register_house_rules(): return [Rule]
    """
    ruleset = Host([write("mine.py", source)]).ruleset("liars-dice", ["mine"], {"dice": 1})
    with pytest.raises(InputError, match=r"the solver supports only .*; try `reader`"):
        PERFECT.prepare(ruleset)


def test_each_names_what_plays_a_game_that_is_too_large(host):
    with pytest.raises(InputError, match="`dice=1`; try `reader`"):
        PERFECT.prepare(host.ruleset("liars-dice"))
    with pytest.raises(InputError, match="must be at most 8; try `baseline`"):
        READER.prepare(host.ruleset("liars-dice", [], {"dice": 9}))


def test_reader_beats_baseline_from_either_seat(play):
    assert wins(play("liars-dice", ["reader", "baseline"], 200), 0) > 0.65
    assert wins(play("liars-dice", ["baseline", "reader"], 200), 1) > 0.65


@pytest.mark.parametrize("rules", [["lose-a-die"], ["perudo", "spot-on"]])
def test_reader_wins_more_than_its_share_at_a_larger_table(host, play, rules):
    ruleset = host.ruleset("liars-dice", rules, {"dice": 3}, seats=3)
    assert wins(play(ruleset, ["baseline", "reader", "baseline"], 100), 1) > 0.4
