from statistics import fmean

import pytest

from croupier import Choice, Host, InputError, State, odds
from croupier.analysis.chances import chances_at
from croupier_dice.ship_captain_crew.best_mean import BEST_MEAN, means_of
from croupier_dice.ship_captain_crew.model import Stage, model_of
from croupier_dice.ship_captain_crew.perfect import PERFECT, ShipValues

SHIP = "ship-captain-crew"
START = Stage(3, (), (), choosing=False)


@pytest.fixture
def with_rule(write):
    def with_rule(line, **options):
        source = f"""
            from croupier import HouseRule, Result, hookimpl
            from croupier_dice.ship_captain_crew import ShipCaptainCrew

            class Rule(HouseRule, ShipCaptainCrew):
                name = "mine"
                {line}

            @hookimpl
            def register_house_rules(): return [Rule]
        """
        return Host([write("mine.py", source)]).ruleset(SHIP, ["mine"], options)

    return with_rule


def test_the_known_figures(host, with_rule):
    assert means_of(model_of(host.ruleset(SHIP)))[START] == pytest.approx(4.084580, abs=5e-7)
    sailing = with_rule("def points(self, crew): return int(bool(crew))")
    assert means_of(model_of(sailing))[START] == pytest.approx(0.539975, abs=5e-7)


@pytest.mark.parametrize("rules", [[], ["split-crew"]])
def test_best_mean_scores_its_mean_at_any_table(host, play, rules):
    ruleset = host.ruleset(SHIP, rules, {"rounds": 100}, seats=4)
    scores = [score / 100 for each in play(ruleset, ["best-mean"] * 4, 40) for score in each.scores]
    # A turn has a standard deviation of about 4.2, and there are 16,000 of them.
    assert fmean(scores) == pytest.approx(means_of(model_of(ruleset))[START], abs=0.1)


@pytest.mark.parametrize("rules", [[], ["split-crew"]])
def test_perfect_and_its_values_are_right_by_the_real_rules(host, play, rules):
    ruleset = host.ruleset(SHIP, rules, {"rounds": 2})
    values = ShipValues(ruleset)
    for replay in play(ruleset, ["perfect", "perfect"], 12):
        state = State(ruleset)
        for step in replay.steps:
            position, wait = state.position, state.waiting
            steps = wait.legal if isinstance(wait, Choice) else odds(wait.dice)
            after = {each: chances_at(values, position.copy().after(each)) for each in steps}
            if isinstance(wait, Choice):
                worth = max(chances[wait.seat] for chances in after.values())
                assert after[step.action][wait.seat] == pytest.approx(worth)
            else:
                worth = sum(steps[faces] * after[faces][wait.seat] for faces in steps)
                quick = values.after_roll(state.game, list(steps))
                assert [a for a, _ in quick] == pytest.approx([a for a, _ in after.values()])
            assert chances_at(values, position)[wait.seat] == pytest.approx(worth)
            state.apply(step)


@pytest.mark.parametrize(
    "line",
    [
        "def points(self, crew): return sum(crew) * self.round",
        "def points(self, crew): return sum(crew) + self.roller",
        "def legal(self): return super().legal()[: 1 + (self.totals[0] < 30)]",
        "def roll(self, crew): self.rolls_left = 2; return super().roll(crew)",
    ],
)
def test_a_rule_that_the_solver_cannot_follow_is_refused(with_rule, line):
    with pytest.raises(InputError, match=r"every turn is alike.*; try `baseline` or `search`"):
        BEST_MEAN.prepare(with_rule(line))


def test_perfect_names_what_plays_a_game_that_is_too_large(host):
    for ruleset in host.ruleset(SHIP, seats=3), host.ruleset(SHIP, [], {"rounds": 1000}):
        with pytest.raises(InputError, match="try `best-mean`"):
            PERFECT.prepare(ruleset)
