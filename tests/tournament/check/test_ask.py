from pathlib import Path

import pytest

# It prints all that it is given, and its choice depends on its seed and on its memory.
DIARIST = """
    class Diarist:
        WANTS_HISTORY = True

        def __init__(self):
            self.turns = 0

        def choose(self, turn):
            self.turns += 1
            view = list(turn.view.dice), len(turn.view.bids)
            print(turn.match, turn.seat, self.turns, turn.seed, turn.aliases, view, turn.history)
            return turn.legal[turn.rng.randrange(2)] if self.turns < 3 else turn.legal[-1]
"""


@pytest.fixture
def recorded(croupier):
    """A match of Pig in one.db, and the number of its last choice."""
    arguments = ("--set", "goal=40", "--seed", "test", "--db", "one.db")
    steps = croupier.json("play", "pig", "baseline", "baseline", *arguments)["steps"]
    return max(number for number, step in enumerate(steps, 1) if "action" in step)


def test_a_bot_is_given_exactly_what_it_had_in_the_league(croupier, league, write):
    write("diarist.py", DIARIST)
    bots = {"a": "diarist.py", "b": "diarist.py"}
    croupier("league", "run", league(bots, [{"id": "liars-dice"}], meetings=2))
    match = croupier.exported()[1]
    step, last = len(match["steps"]), match["steps"][-1]
    log = Path("league.logs", match["bots"][last["seat"]] + ".log").read_text().splitlines()
    then = [f"[diarist] {line}" for line in log if line.startswith("2 ")]

    arguments = ("replay", "ask", "league.db", 2, step, "diarist.py")
    assert len(then) == 3
    assert croupier(*arguments).stderr.splitlines() == then
    asked = croupier.json(*arguments, "--league", "league.toml")
    assert (asked["answer"], asked["recorded"]) == ("challenge", "challenge")
    assert (asked["seat"], asked["earlier"], asked["differed"]) == (last["seat"], 2, 0)
    alone = croupier.json(*arguments, "--alone")
    assert (alone["earlier"], alone["answer"][:3]) == (0, "bid")


def test_another_answer_is_no_failure(croupier, recorded):
    asked = croupier.json("replay", "ask", "one.db", 1, recorded, "hold-at:limit=1")
    assert (asked["recorded"], asked["answer"], asked["fault"]) == ("roll", "hold", None)
    assert asked["differed"] > 0


@pytest.mark.parametrize(
    ("slip", "fault"),
    [
        ("return 'fold'", "fails (illegal): answered `fold`"),
        ("os._exit(3)", "fails (crash): exited with code 3"),
        ("time.sleep(600)", "fails (timeout): no answer within 1 s"),
    ],
)
@pytest.mark.slow
def test_a_fault_is_a_failure(croupier, write, recorded, slip, fault):
    write("bot.py", f"import os, time\ndef choose(turn): {slip}")
    arguments = ("replay", "ask", "one.db", 1, recorded, "bot.py", "--alone")
    assert fault in croupier(*arguments, code=1).stdout


def test_a_bot_that_throws_shows_its_traceback(croupier, write, recorded):
    write("bot.py", "def choose(turn): 1 / 0")
    asking = croupier.start("replay", "ask", "one.db", 1, recorded, "bot.py", "--alone")
    told, log = asking.communicate()
    assert (asking.returncode, "fails (crash): ZeroDivisionError" in told) == (1, True)
    assert "[bot] Traceback" in log
    assert all(line.startswith("[bot]") for line in log.splitlines())


def test_the_step_of_a_fault_can_be_put_to_the_mended_bot(croupier, write):
    write("bot.py", "def choose(turn): return 'fold'")
    played = croupier.json("play", "pig", "bot.py", "random", "--seed", "test", "--db", "one.db")
    write("bot.py", "def choose(turn): return 'hold'")
    told = croupier("replay", "ask", "one.db", 1, played["faults"][0]["step"], "bot.py").stdout
    assert "after a fault of `bot` (illegal: answered `fold`" in told
    assert "`bot` plays `hold`" in told


def test_bad_input(croupier, write, recorded):
    write("broken.py", "def choose(:")
    write("horsey.py", "GAMES = ['horses']\ndef choose(turn): pass")
    for arguments, message in [
        ((2, 1, "random"), "has no match 2"),
        ((1, 1, "random"), "has no choice at step 1; try step"),
        ((1, 9999, "random"), f", {recorded}"),
        ((1, recorded, "broken.py"), "SyntaxError"),
        ((1, recorded, "horsey.py"), "does not play `pig`"),
    ]:
        assert message in croupier.refusal("replay", "ask", "one.db", *arguments)


def test_a_match_needs_the_rules_that_played_it(croupier, pig_rule):
    plugin = ("--plugin", pig_rule("mine", "sides = 8"))
    croupier("play", "pig", "random", "random", *plugin, "--rule", "mine", "--db", "one.db")
    arguments = ("replay", "ask", "one.db", 1, 2, "random")
    assert "name that file with --plugin" in croupier.refusal(*arguments)
    pig_rule("mine", "dice = 3")
    assert "use the rules that played it" in croupier.refusal(*arguments, *plugin)
