import cProfile
import pstats
import subprocess
import sys

import pytest

from croupier import Host, InputError, State
from croupier.check.game import check_rulesets, rulesets_by_seat_count
from croupier.testing import check_game


@pytest.fixture
def host(data):
    return Host([data / "odd_games.py", data / "broken_games.py", data / "tells.py"])


@pytest.fixture
def check_rules(host):
    def check_rules(*rules, game="cups", seats=None, matches=15):
        return check_rulesets(rulesets_by_seat_count(host, game, rules, {}, seats), matches, "")

    return check_rules


@pytest.mark.parametrize(
    ("rule", "check", "words", "steps"),
    [
        ("endless", "end", "has not ended after 10,000 steps", 10_000),
        ("forced-for-ever", "rules", "forced choices without end", 3),
        ("uncatalogued", "rules", "`dance` is legal, but the game's `actions` does not", 4),
        ("nothing-legal", "rules", "seat 0 must choose, and has no legal action", 4),
        ("legal-twice", "rules", "`wait` is among the legal actions more than once", 2),
        ("legal-set", "rules", "must be a list, not a set", 2),
        ("legal-strings", "rules", "'wait' is legal, but it is not an Action", 2),
        ("no-such-seat", "rules", "waiting for seat 2", 4),
        ("no-such-onlooker", "rules", "`seen_by` names seat 2", 1),
        ("no-dice", "rules", "a roll needs 1 to 1000 dice, not 0", 1),
        ("bad-places", "rules", "[1, 3] are not places", 3),
        ("bad-scores", "rules", "[] are not places", 0),
        ("no-return", "rules", "returned None", 3),
        ("crash", "rules", "by zero (broken_games.py, line", 6),
        ("view-of-a-set", "view", "field 'seen' may hold only", 3),
        ("view-of-nan", "view", "not JSON compliant", 3),
        ("view-for-no-spectator", "view", "cannot be shown to a spectator", 3),
        ("bad-extras", "view", "field 'game' may hold only", 0),
        ("bad-text", "view", "IndexError", 3),
        ("own-random", "randomness", "draws a random number (broken_games.py, line", 3),
        ("own-seeded", "randomness", "draws a random number (broken_games.py, line", 3),
        ("own-secrets", "randomness", "draws a random number (broken_games.py, line", 3),
        ("clock", "repeat", "`now` in the view is", 0),
        ("class-state", "repeat", "`calls` in the view is", 3),
        ("view-changes-state", "repeat", "two different matches", 3),
        ("callable", "copy", "`then` must be a method", 2),
        ("kept-lambda", "copy", "`n` in the view is 1 in the first match and 0", 1),
        ("shared", "copy", "not independent of its original", 1),
        ("generator", "copy", "cannot be copied", 0),
        ("leak-view", "leak", "seat 1 has not seen the step that differs, and yet `total` in", 1),
        ("leak-late", "leak", "`six` in the view", 6),
        ("leak-spectator", "leak", "a spectator has not seen", 1),
        ("leak-extras", "leak", "`extras` is", 1),
        ("leak-text", "leak", 'the text is "Dice: [', 1),
        ("leak-said", "leak", 'what is said is ["It was', 3),
        ("leak-legal", "leak", "seat 0 has not seen the step that differs, and yet what is le", 2),
        ("leak-order", "leak", '["call", "wait"]', 2),
        ("leak-forced", "leak", '["call"]', 2),
        ("leak-wrong-reveal", "leak", "what is said", 3),
    ],
)
def test_each_broken_game_is_caught_in_the_fewest_steps(check_rules, rule, check, words, steps):
    defect = check_rules(rule, seats=2, matches=500).defect
    assert (defect.check, len(defect.steps)) == (check, steps)
    assert words in defect.reason


def test_a_defect_at_one_seat_count_is_found(check_rules):
    found = check_rules("crash-at-four").as_json()
    assert (found["seats"], found["failure"]["seats"]) == ([2, 3, 4], 4)


def test_a_view_may_not_change_its_type(check_rules):
    assert "`view` returned a google.protobuf.Struct" in (
        check_rules("view-of-two-types", game="pig").defect.reason
    )


def test_a_leak_is_found_when_every_card_is_dealt(check_rules):
    defect = check_rules("whole-pile", "leak-said").defect
    assert defect.check == "leak"
    assert [move.instead is not None for move in defect.steps].count(True) >= 2


def test_a_secret_choice_that_shows_too_soon_is_a_leak(host, write, check_rules, data):
    source = (data / "odd_games.py").read_text().replace('"pennies"', '"peek"')
    source = source.replace("seat = len(shown)", "seat = len(shown); self.last = list(shown)")
    source = source.replace('{"points"', '{"last": self.last, "points"')
    host.add_file(write("peek.py", source))
    defect = check_rules(game="peek").defect
    assert (defect.check, len(defect.steps)) == ("leak", 1)
    assert {defect.steps[0].value, defect.steps[0].instead} == {"show heads", "show tails"}


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (["blab"], 'what is said is ["seat 1 holds '),
        (["blab", "stuck"], 'what is said is ["seat 1 holds '),
        (["late-blab"], 'what is said is ["seat 1 held '),
        (["late-blab", "quiet"], 'what is said is ["seat 1 held '),
        (["glimpse"], "`extras` is"),
        (["glimpse", "stuck"], "`extras` is"),
    ],
    ids=str,
)
def test_a_leak_beside_a_forced_choice_is_found(check_rules, rules, words):
    defect = check_rules(*rules, game="tell").defect
    assert defect.reason.startswith(f"seat 0 has not seen the step that differs, and yet {words}")
    [roll] = defect.steps
    assert {roll.value, roll.instead} == {(1,), (2,)}


def test_a_long_failure_is_cut_down_to_steps_that_still_show_it(host, check_rules):
    moves = check_rules("rare-crash", game="pig").defect.steps
    assert len(moves) <= 9  # Three high rolls and a fourth, with the choices between, make 7.
    state = State(host.ruleset("pig", ["rare-crash"]))
    for move in moves[:-1]:
        (state.choose if isinstance(move.value, str) else state.roll)(move.value)
    with pytest.raises(ZeroDivisionError):
        state.roll(moves[-1].value)


@pytest.mark.parametrize(
    ("game", "rules"),
    [
        ("cups", []),
        ("cups", ["whole-pile"]),
        ("cups", ["hint"]),
        ("cups", ["best-opens"]),
        ("cups", ["unshown"]),
        ("tell", []),
        ("tell", ["quiet"]),
        ("tell", ["blab", "shown"]),
        ("tell", ["blab", "owned"]),
        ("pennies", []),
        ("high-card", []),
        ("liars-dice", []),
    ],
)
def test_honest_games_pass(check_rules, game, rules):
    report = check_rules(*rules, game=game)
    assert report.defect is None, report.as_text()
    assert report.matches == 15 * len(report.rulesets)


def test_every_seat_count_that_the_rules_and_options_allow_is_checked(pig_rule):
    objection = "def objection(self): return 'no' if self.seats == 11 else None"
    host = Host([pig_rule("odd", "seat_counts = range(9, 13)", objection)])
    rulesets = rulesets_by_seat_count(host, "pig", ["odd"], {}, None)
    assert [ruleset.seats for ruleset in rulesets] == [9, 10, 12]


def test_a_game_that_cannot_start_at_one_seat_count_is_not_skipped(pig_rule):
    host = Host([pig_rule("shy", "def start(self): 1 / (self.seats - 5); return super().start()")])
    with pytest.raises(InputError, match="with 5 seats, `pig` cannot start: ZeroDivisionError"):
        check_game("pig", ["shy"], host=host)


def test_a_game_with_no_steps_is_not_played_for_ever(pig_rule):
    lines = "def start(self): super().start(); return self.over", "from croupier import Result"
    host = Host([pig_rule("instant", *lines, "over = Result([1, 2])")])
    report = check_rulesets([host.ruleset("pig", ["instant"])], None, "")
    assert report.matches == 1000
    assert (report.defect, report.steps) == (None, 0)


def test_the_helper_raises_the_report_from_the_games_own_error(host):
    with pytest.raises(AssertionError, match=r"(?s)`rules` check.*6  seat 1 plays fold") as raised:
        check_game("cups", ["crash"], host=host)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    check_game("cups", ["crash-at-four"], seats=3, matches=20, host=host)


def test_the_helper_names_a_plugin_that_did_not_load(write):
    with pytest.raises(InputError, match=r"mine\.py did not load: SyntaxError"):
        check_game("mine", host=Host([write("mine.py", "def")]))


def test_a_game_can_be_profiled_while_it_is_checked(host):
    profile = cProfile.Profile()
    profile.runcall(check_game, "pennies", matches=1, host=host)
    assert "check_leaks" in pstats.Stats(profile).get_stats_profile().func_profiles


def test_the_helper_needs_no_pytest():
    code = "import sys, croupier.testing; sys.exit('pytest' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_command_passes_fails_and_refuses(croupier, data, pig_rule):
    noisy = pig_rule("noisy", "def start(self): print('hello'); return super().start()")
    passed = croupier.json(
        "check", "game", "pig", "--set=goal=9", "--matches=2", "--rule=noisy", "--plugin", noisy
    )
    assert (passed["checked"], passed["failed"], passed["seats"]) == (18, 0, [*range(2, 11)])

    broken = ("check", "game", "cups", "--rule=leak-said", "--plugin", data / "broken_games.py")
    assert "(in the second match, " in croupier(*broken, code=1).stdout
    failure = croupier.json(*broken, code=1)["failure"]
    assert failure["steps"][0].keys() == {"seat", "roll", "instead"}
    assert failure["steps"][2] == {"seat": 0, "action": "fold"}

    assert "did you mean `pig`" in croupier.refusal("check", "game", "pigg")
    assert "--matches" in croupier.refusal("check", "game", "pig", "--matches=0")
