import re

import pytest

from croupier import Host, InputError
from croupier_tournament import run_balance
from croupier_tournament.lab.balance import plain_form

GIVING_UP = (
    "def actions(self): return [*super().actions(), type(super().actions()[0])('pass')]",
    "def legal(self): return self.actions()",
)


@pytest.fixture
def balance(pig_rule):
    def balance(*lines, **options):
        host = Host([pig_rule("odd", *lines)])
        ruleset = host.ruleset("pig", ["odd"], {"goal": 10})
        return run_balance(ruleset, host=host, **{"seed": "test", "matches": 6} | options)

    return balance


def test_both_forms_of_pig_have_their_exact_seat_advantage(host):
    ruleset = host.ruleset("pig", ["one-die"])
    report = run_balance(ruleset, bot="hold-at", matches=1000, seed="test", host=host)
    for form, exact in [(report, 0.5347), (report["plain"], 0.520151)]:
        low, high = form["wins_by_seat_intervals"][0]
        assert low < exact < high < low + 0.065
        assert sum(form["wins_by_seat"]) == pytest.approx(1)
        assert form["skill_interval"][0] > 0.5
    assert report["decisions_interval"][0] > report["plain"]["decisions_interval"][1]


def test_ties_and_length_are_counted(host):
    report = run_balance(
        host.ruleset("pennies", options={"rounds": 2}), bot="random", host=host, seed="test"
    )
    assert report["ties_interval"][0] < 0.5 < report["ties_interval"][1] < 0.55
    assert report["decisions"] == report["steps"] == 4
    assert report["plain"] is report["skill"] is None


def test_baseline_plays_if_it_can(balance):
    report = balance("dice = 3")
    assert (report["bot"], report["passed_over"], report["new_actions"]) == ("baseline", [], [])


def test_a_baseline_that_ignores_the_new_actions_gives_way_to_search(balance):
    report = balance(*GIVING_UP)
    assert report["bot"] == "search"
    assert report["passed_over"] == ["`baseline` played none of the new actions in 40 matches"]


def test_search_plays_few_matches_whatever_its_parameters(balance):
    assert balance("dice = 3", bot="search:playouts=1", matches=None)["matches"] == 100


def test_new_actions_are_counted(balance):
    report = balance(*GIVING_UP, bot=lambda turn: turn.legal[-1])
    [new] = report["new_actions"]
    assert new["kind"] == "pass"
    assert 0 < new["per_match"] < report["decisions"] * 1.001
    assert report["plain"]["new_actions"] == []


def test_a_baseline_that_faults_gives_way_and_a_named_bot_is_refused(balance):
    no_rolling = (GIVING_UP[0], "def legal(self): return self.actions()[1:]")
    assert "illegal" in balance(*no_rolling)["passed_over"][0]
    with pytest.raises(InputError, match="`hold-at` faulted in 10 matches in a row"):
        balance(*no_rolling, bot="hold-at", matches=100)


def test_random_plays_when_there_is_no_baseline_and_there_are_secrets(host):
    report = run_balance("pennies", matches=1, host=host)
    assert report["bot"] == "random"
    no_baseline, no_search = report["passed_over"]
    assert no_baseline == "`pennies` has no `baseline`"
    assert "slow in a game with hidden steps" in no_search
    assert report["steps_interval"] is None


def test_the_plain_form_keeps_what_it_can(host):
    ruled = host.ruleset("liars-dice", ["lose-a-die"], {"dice": 3}, seats=4)
    assert ruled.options["opening"] == 1
    assert str(plain_form(host, ruled)) == "liars-dice (dice=3, opening=2, seats=2)"
    assert plain_form(host, host.ruleset("pig", ["one-die"], seats=5)).seats == 5


def test_the_command_sets_the_forms_side_by_side(croupier):
    arguments = ["liars-dice", "--rule", "spot-on", "--matches", 50, "--bot", "random"]
    heading, *lines = croupier("balance", *arguments).stdout.splitlines()
    assert heading.split() == ["liars-dice", "liars-dice", "+", "spot-on"]
    assert lines[0].startswith("seat 0 wins")
    assert any(line.startswith("new `exact` per match") for line in lines)


def test_a_rule_that_fails_stops_it_whichever_bot_might_cope(pig_rule):
    host = Host([pig_rule("half", "def points(self, faces): return sum(faces) / 2")])
    with pytest.raises(InputError, match=r"TypeError.*croupier_dice/pig/rules\.py.*\(half\)"):
        run_balance(host.ruleset("pig", ["half"]), host=host, matches=2)


def test_the_higher_bids_of_a_larger_table_are_not_new_actions(host):
    ruleset = host.ruleset("liars-dice", ["perudo"], seats=3)
    report = run_balance(ruleset, matches=4, seed="test", host=host)
    assert (report["bot"], report["passed_over"], report["new_actions"]) == ("baseline", [], [])


def test_baselines_call_exact_under_spot_on(host):
    report = run_balance(host.ruleset("liars-dice", ["spot-on"]), matches=100, seed="t", host=host)
    [new] = report["new_actions"]
    assert (report["bot"], new["kind"]) == ("baseline", "exact")
    assert new["per_match"] > 0.05


def test_wins_are_counted_by_the_role_that_a_game_names(croupier, pig_rule):
    role = "def role_name(self, seat): return 'rich' if self.banks[seat] >= self.goal else 'poor'"
    arguments = "balance", "pig", "--rule", "odd", "--matches", 6, "--plugin", pig_rule("odd", role)
    report = croupier.json(*arguments)
    roles = [(each["role"], each["matches"], each["wins"]) for each in report["roles"]]
    assert (roles, report["plain"]["roles"]) == ([("poor", 6, 0), ("rich", 6, 1)], [])
    assert re.search(r"rich wins +100.0%", croupier(*arguments).stdout)


def test_a_role_that_cannot_be_named_is_the_plugins_error(balance):
    with pytest.raises(InputError, match=r"`role_name` of pig \+ odd .* failed: ZeroDivisionError"):
        balance("def role_name(self, seat): return 1 / 0")
