import re

import pytest

from croupier import Host, InputError
from croupier.testing import check_game

PLUGIN = """
from croupier import HouseRule, hookimpl, option
from croupier_dice.pig import Pig
from croupier_dice.pig.house_rules import BigPig

class Plus:
    def points(self, faces): return super().points(faces) + self.extra()

class Times:
    factor = option(10, "What the points are multiplied by.")
    def points(self, faces): return super().points(faces) * self.factor

{}

@hookimpl
def register_house_rules():
    return [globals()[name] for name in "ABCD" if name in globals()]
"""


@pytest.fixture
def load(write):
    return lambda *classes: Host([write("rules.py", PLUGIN.format("\n".join(classes)))])


def points(host, *rules, **options):
    return host.ruleset("pig", rules, options).new_game().points((3, 2))


@pytest.mark.parametrize(
    "bases", ["HouseRule, Plus, Pig", "Plus, HouseRule, Pig", "HouseRule, Game", "Abstract"]
)
def test_a_rule_takes_its_overrides_from_a_mixin(load, bases):
    host = load(
        "class Game(Plus, Pig): pass",
        "class Abstract(HouseRule, Plus, Pig): pass",
        f"class A({bases}):\n name = 'a'\n def extra(self): return 1",
    )
    assert points(host, "a") == 6
    check_game("pig", ["a"], {"goal": 10}, seats=2, matches=1, host=host)


def test_a_mixin_applies_where_its_rule_does(load):
    host = load(
        "class A(HouseRule, Pig):\n name = 'a'\n def points(s, f): return super().points(f) + 1",
        "class B(HouseRule, Times, Pig): name = 'b'",
        "class C(HouseRule, Plus, Pig):\n name = 'c'\n def extra(self): return 3",
        "class D(HouseRule, Times, Pig): name = 'd'",
    )
    assert points(host, "a", "b") == 60
    assert points(host, "a", "b", "c", factor=2) == 15
    assert points(host, "b", "d") == 50


def test_a_mixin_can_give_needs_conflicts_and_seat_counts(load):
    host = load(
        "class Fussy(Times): needs, conflicts, seat_counts = ['big-pig'], ['b'], range(3, 5)",
        "class A(HouseRule, Fussy, Pig): name = 'a'",
        "class B(HouseRule, Times, Pig): name = 'b'",
    )
    ruleset = host.ruleset("pig", ["a"])
    assert (ruleset.rules, ruleset.seats) == (("big-pig", "a"), 3)
    with pytest.raises(InputError, match="`a` and `b` conflict"):
        host.ruleset("pig", ["a", "b"])


@pytest.mark.parametrize(
    ("bases", "member", "error"),
    [
        ("HouseRule, Slip, Pig", "", "overrides nothing: .* `point`; did you mean `points`"),
        ("HouseRule, Slip, Pig", "extra = 1", "overrides nothing: .* `point`; did you mean"),
        ("HouseRule, Times, Pig", "side = 8", "unknown method `side`; did you mean `sides`"),
        ("HouseRule, Pig, Times", "", "must list Times before its game"),
        ("BigPig", "point = 1", "overrides nothing: .* did you mean `points`"),
    ],
)
def test_a_slip_is_still_named(load, bases, member, error):
    host = load(
        "class Slip:\n def point(self, faces): return 1",
        f"class A({bases}):\n name = 'a'\n {member}",
    )
    assert re.search(error, host.plugins[-1].error)


def test_a_member_that_the_mixin_uses_is_no_slip(load):
    host = load(
        "class Each:\n def points(self, faces): return sum(map(self.point, faces))",
        "class A(HouseRule, Each, Pig):\n name = 'a'\n def point(self, face): return face**2",
    )
    assert points(host, "a") == 13
