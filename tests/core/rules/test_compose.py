import itertools

import pytest

from croupier import Host, InputError, State

RULES = """
    from croupier import HouseRule, hookimpl, option
    from croupier_dice.pig import Pig

    class Double(HouseRule, Pig):
        name = "double"
        def points(self, faces):
            return 2 * super().points(faces)

    class Bonus(HouseRule, Pig):
        name = "bonus"
        bonus = option(1, "Points for each roll.", maximum=9)
        def points(self, faces):
            return super().points(faces) + self.bonus

    class Atop(HouseRule, Pig):
        name = "atop"
        needs = ["double"]
        goal = 500
        seat_counts = range(3, 13)
        def points(self, faces):
            return super().points(faces) + 100

    def rule(name, **attributes):
        return type(name, (HouseRule, Pig), {"name": name, **attributes})

    @hookimpl
    def register_house_rules():
        return [
            Double, Bonus, Atop, rule("needy", needs=["absent"]),
            rule("hen", needs=["egg"]), rule("egg", needs=["hen"]), rule("duo", seat_counts=[2]),
        ]
"""


@pytest.fixture
def host(write):
    return Host([write("rules.py", RULES)])


def points_for_five(ruleset):
    state = State(ruleset)
    state.roll([2, 3])
    return state.view(0).turn_total


@pytest.mark.parametrize("order", list(itertools.permutations(["atop", "bonus", "double"])))
def test_rules_apply_in_order_of_need_and_then_of_name(host, order):
    ruleset = host.ruleset("pig", order)
    assert ruleset.rules == ("bonus", "double", "atop")
    assert points_for_five(ruleset) == (5 + 1) * 2 + 100


def test_a_rule_brings_its_needs_its_defaults_and_its_seats(host):
    assert str(host.ruleset("pig", ["atop"])) == "pig + double + atop (goal=500, seats=3)"
    assert str(host.ruleset("pig", ["atop"], {"goal": 9}, 12)).endswith("(goal=9, seats=12)")


def test_one_ruleset_does_not_change_another(host):
    assert points_for_five(host.ruleset("pig", ["bonus"], {"bonus": "7"})) == 12
    assert points_for_five(host.ruleset("pig", ["bonus"])) == 6
    assert points_for_five(host.ruleset("pig")) == 5


@pytest.mark.parametrize("typed", ["Liar's Dice", "liars_dice", " LIARS-DICE "])
def test_case_and_punctuation_do_not_matter(host, typed):
    ruleset = host.ruleset(typed, ["Wild Ones"], {"Dice": 2.0})
    assert str(ruleset) == "liars-dice + wild-ones (dice=2, opening=2, seats=2)"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["lairs-dice"], "unknown game `lairs-dice`; did you mean `liars-dice`?"),
        (["pig", ["one-dice"]], "did you mean `one-die`?"),
        (["liars-dice", ["one-die"]], "unknown house rule `one-die`; did you mean `lose-a-die`?"),
        (["pig", ["big-pig", "one-die"]], "`big-pig` and `one-die` conflict"),
        (["pig", ["needy"]], "`needy` needs `absent`, which is not installed"),
        (["pig", ["hen"]], "`egg`, `hen` need each other"),
        (["pig", ["duo", "atop"]], "no seat count suits"),
        (["pig", [], {"gaol": 5}], "did you mean `goal`?"),
        (["pig", [], {"bonus": 5}], "unknown option `bonus`"),
        (["pig", [], {"goal": "lots"}], "`goal` must be a whole number, not `lots`"),
        (["pig", [], {"goal": True}], "must be a whole number"),
        (["pig", [], {"goal": 2.5}], "must be a whole number"),
        (["pig", [], {"goal": 0}], "must be at least 1, not 0"),
        (["pig", ["bonus"], {"bonus": 10}], "must be at most 9, not 10"),
        (["liars-dice", [], {"opening": 11}], "`opening` must be at most 10"),
        (["pig", [], {}, 11], "`pig` seats 2 to 10, not 11"),
        (["liars-dice", [], {}, 3], "`liars-dice` seats 2, not 3"),
    ],
)
def test_a_ruleset_that_cannot_be_says_why(host, arguments, message):
    with pytest.raises(InputError) as refusal:
        host.ruleset(*arguments)
    assert message in str(refusal.value)
