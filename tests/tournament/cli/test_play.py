import pytest

SHORT = ("--set", "goal=20", "--seed", "test")


def test_a_match_is_told_and_a_seed_repeats_it(croupier, croupier_process):
    arguments = (
        "play",
        "pig",
        "random",
        "baseline",
        "hold-at:limit=8",
        "--rule",
        "one-die",
        "--in-order",
        *SHORT,
    )
    told = croupier(*arguments).stdout
    assert told.startswith("pig + one-die (goal=20, seats=3)\nseat 0: random, seat 1: baseline")
    assert "1  random rolled" in told
    assert "The winner is" in told
    assert told == croupier_process(*arguments).stdout
    assert told != croupier(*arguments, "--seed", "other").stdout


def test_the_roll_off_is_told_and_decides_the_seats_but_not_the_dice(croupier):
    arguments = ("play", "drop-dead", "random", "baseline", "--seed", "7")
    rolled, listed = croupier.json(*arguments), croupier.json(*arguments, "--in-order")
    assert (rolled["bots"], listed["bots"]) == (["baseline", "random"], ["random", "baseline"])
    assert rolled["steps"] == listed["steps"]
    assert croupier(*arguments).stdout.splitlines()[1:4] == [
        "roll-off: random rolled 3, baseline rolled 3",
        "to break a tie: random rolled 1, baseline rolled 4",
        "seat 0: baseline, seat 1: random",
    ]


def test_a_file_plays_and_what_it_prints_is_shown_as_text(croupier, write):
    write("ada.py", "def choose(turn):\n    print('\\x1b[2Jhmm')\n    return 'hold'")
    done = croupier("play", "pig", "ada.py", "ada.py", *SHORT)
    assert "ada#1 played hold" in done.stdout
    assert "[ada] \\x1b[2Jhmm" in done.stderr


def test_a_person_plays_and_sees_only_their_own_dice(croupier):
    arguments = ("play", "liars-dice", "you", "baseline", "--seed", "test", "--db", "mine.db")
    told = croupier(*arguments, "--in-order", input="fold\n?\nbid 9\n10 5\n").stdout
    [line] = croupier.exported("mine.db")
    mine, theirs = (" ".join(map(str, step["roll"])) for step in line["steps"][:2])
    assert line["steps"][2]["action"] == "bid 10 5"
    assert "faults" not in line
    assert told.index(f"Yours: {mine}") < told.index("not legal") < told.index("bid 7 3")
    assert told.index("That could be") < told.index("challenge") < told.index(theirs)


def test_a_person_who_leaves_forfeits(croupier):
    line = croupier.json("play", "liars-dice", "you", "random", "--in-order", input="")
    assert (line["faults"][0]["cause"], line["places"]) == ("disconnection", [2, 1])


def test_without_a_clock_a_bot_may_take_its_time(croupier, write, manual_clock):
    write("slow.py", "from bot_time import *\nchoose = lambda turn: spend(60) or 'challenge'")
    arguments = ("play", "liars-dice", "random", "slow.py", "--in-order", "--seed", "test")
    [fault] = croupier.json(*arguments, "--move-seconds", "0.05")["faults"]
    assert fault["cause"] == "timeout"
    played = croupier.json(*arguments, "--no-clock")
    assert "faults" not in played
    assert played["steps"][-1] | {"seat": 1, "action": "challenge"} == played["steps"][-1]


@pytest.mark.slow
def test_single_matches_gather_in_a_database_of_their_own(croupier, league):
    alone = croupier.json("play", "pig", "random", "random", *SHORT)
    croupier("play", "liars-dice", "random", "baseline", "--db", "mine.db")
    croupier("play", "pig", "random", "random", *SHORT, "--db", "mine.db")
    assert croupier.exported("mine.db")[1] == alone | {"match": 2}
    assert croupier.json("replay", "verify", "mine.db")["dice_checked"] == 2

    file = league({"a": "random", "b": "random"})
    assert "holds single matches" in croupier.refusal("league", "run", file, "--db", "mine.db")
    assert "holds no league" in croupier.refusal("league", "standings", "mine.db")
    croupier("league", "run", file)
    assert "holds a league" in croupier.refusal("play", "pig", "you", "you", "--db", "league.db")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pig random", "`pig` seats 2 to 10, not 1"),
        ("pgi random random", "did you mean `pig`?"),
        ("pig random random --set goal", "write it as OPTION=VALUE"),
        ("pig random hold-at:limit=1|2", "makes several bots"),
        ("liars-dice random hold-at", "`hold-at` does not play `liars-dice`"),
        ("pig random broken.py", "SyntaxError: invalid syntax (broken.py, line 1)"),
        ("pig random random --move-seconds nan", "--move-seconds"),
        ("pig random random --move-seconds 2 --no-clock", "conflict"),
    ],
)
def test_bad_input(croupier, write, arguments, message):
    write("broken.py", "def choose(:")
    assert message in croupier.refusal("play", *arguments.split())


def test_a_rule_that_breaks_at_the_start_is_told_without_a_traceback(croupier, pig_rule):
    plugin = pig_rule("oops", "def begin_turn(self, seat): super().begin_turn(seat)")
    rule = ("--plugin", plugin, "--rule", "oops")
    told = croupier("play", "pig", "random", "random", *rule, code=1).stdout
    assert (
        "returned None, not a Roll, a Choice or a Result; check the house rules in force (oops)"
        in told
    )
