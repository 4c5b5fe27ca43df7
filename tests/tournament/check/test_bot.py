import re
from pathlib import Path

import pytest

QUICK = ("--game", "pig", "--set", "goal=30", "--matches", "1", "--move-seconds", "20")
TWO = (*QUICK, "--seats", "2")
HOLD = "def choose(turn): return 'hold'\n"


def test_a_sound_bot_plays_every_seat_at_every_count(croupier, write):
    write(
        "bot.py",
        f"""
        def choose(turn): return "roll" if turn.view.turn_total < 20 else "hold"

        def finish(outcome):
            with open({str(Path("seats").absolute())!r}, "a") as file:
                print(outcome.ruleset.seats, outcome.seat, file=file)
        """,
    )
    report = croupier.json("check", "bot", "bot.py", *QUICK)
    seen = {tuple(map(int, line.split())) for line in Path("seats").read_text().splitlines()}
    assert seen == {(count, seat) for count in range(2, 11) for seat in range(count)}
    assert (report["checked"], report["failed"], report["sandbox"]) == (54 + 12, 0, False)
    assert report["games"][0]["seats"] == list(range(2, 11))


def test_the_start_and_the_slowest_decision_are_reported(croupier, write):
    source = """
        import time
        time.sleep(0.4)
        pauses = [0, 0.5]

        def choose(turn):
            time.sleep(pauses.pop() if pauses else 0)
            return "hold"
    """
    report = croupier.json("check", "bot", write("bot.py", source), *TWO)
    assert report["start_seconds"] >= 0.4
    assert report["slowest_seconds"] > 0.1  # The clock runs at a quarter speed on a busy host.
    assert report["move_seconds"] == 20


@pytest.mark.parametrize(
    ("slip", "cause", "detail"),
    [
        ("return 'fold'", "illegal", "answered `fold`, which is not legal"),
        ("1 / 0", "crash", "ZeroDivisionError: division by zero (bot.py, line 5)"),
        ("os._exit(3)", "crash", "exited with code 3"),
        ("time.sleep(600)", "timeout", "no answer within 1 s"),
    ],
)
@pytest.mark.slow
def test_a_fault_comes_with_its_view_its_actions_and_the_log(croupier, write, slip, cause, detail):
    source = f"""import os, time
def choose(turn):
    if (turn.ruleset.seats, turn.seat) == (3, 2):
        print("seeing", turn.view.turn_total)
        {slip}
    return "hold"
"""
    arguments = ("--game", "pig", "--set", "goal=60", "--seats", "3")
    [failure] = croupier.json("check", "bot", write("bot.py", source), *arguments, code=1)[
        "failures"
    ]
    assert (failure["cause"], failure["seat"], failure["legal"]) == (cause, 2, ["roll", "hold"])
    assert detail in failure["detail"]
    assert failure["log"][0] == f"seeing {failure['view']['turn_total']}"


def test_the_report_in_the_manual_is_what_is_printed(croupier, root, write):
    page = (root / "docs/checking.md").read_text()
    write("hasty.py", re.search(r"# hasty.py\n.*?(?=```)", page, re.DOTALL)[0])
    shown = re.search(r"\$ croupier check bot hasty.py\n(.*?)```", page, re.DOTALL)[1]
    printed = croupier("check", "bot", "hasty.py", "--move-seconds", "20", code=1).stdout
    assert printed.splitlines()[2:] == shown.splitlines()[2:]


def test_a_log_stays_text_and_only_its_end_is_shown(croupier, write):
    source = r"""
        import sys

        def choose(turn):
            sys.stdout.buffer.write(b"noise\n" * 100_000 + b"\x1b[2J\xff last\n")
    """
    told = croupier("check", "bot", write("bot.py", source), *TWO, code=1).stdout
    assert told.count("noise") == 19
    assert r"\x1b[2J\xff last" in told


def test_a_bot_that_fails_only_among_other_matches_is_caught(croupier, write):
    source = """
        import os
        in_play = set()

        def choose(turn):
            in_play.add(turn.match)
            return "hold" if len(in_play) == 1 else os._exit(4)

        def finish(outcome): in_play.discard(outcome.match)
    """
    report = croupier.json("check", "bot", write("bot.py", source), *TWO, code=1)
    assert "exited with code 4" in report["failures"][0]["detail"]
    assert report["checked"] > 2


@pytest.mark.parametrize(
    ("code", "detail"),
    [
        ("__import__('os')._exit(5)", "exited with code 5"),
        ("1 / 0", "ZeroDivisionError: division by zero (bot.py, line 2)"),
    ],
)
def test_a_bot_that_fails_on_hearing_an_outcome_is_caught(croupier, write, code, detail):
    write("bot.py", f"{HOLD}def finish(outcome): {code}")
    told = croupier("check", "bot", "bot.py", *TWO, code=1).stdout
    assert f"crash: {detail} while handling an outcome" in told


@pytest.mark.parametrize(
    ("name", "source", "words"),
    [
        ("bot/bot.py", "import no_such_module", "No module named 'no_such_module'"),
        ("bot/bot.toml", "build = \"sh -c 'echo oh dear; exit 2'\"\nrun = './x'", "did not build"),
        ("bot/bot.py", "GAMES = ['horses']\n" + HOLD, "plays only horses, not `pig`"),
    ],
)
def test_a_bot_that_cannot_be_seated_fails(croupier, write, name, source, words):
    write(name, source)
    report = croupier.json("check", "bot", "./bot", *TWO, code=1)
    assert (report["checked"], report["failures"][0]["cause"]) == (0, "absence")
    assert words in report["failures"][0]["detail"]


def test_a_bot_is_given_the_games_that_it_names(croupier, write):
    write("bot.py", "GAMES = ['liars-dice', 'aces']\ndef choose(turn): return turn.legal[-1]")
    report = croupier.json("check", "bot", "bot.py", "--matches", "1", "--no-clock")
    assert [game["game"] for game in report["games"]] == ["aces", "liars-dice"]
    assert report["move_seconds"] is None


def test_a_registered_bot_is_checked_off_the_clock(croupier):
    told = croupier("check", "bot", "hold-at:limit=9", *TWO).stdout
    assert told.startswith(
        "It is an in-process bot, so it has no time limit.\npig (seats: 2): 2 matches"
    )


def test_a_rule_that_breaks_is_not_blamed_on_the_bot(croupier, pig_rule):
    rule = ("--plugin", pig_rule("oops", "def points(self, faces): 1 / 0"), "--rule", "oops")
    assert "no fault of the bot's" in croupier.refusal("check", "bot", "random", *TWO, *rule)


def test_a_league_applies_its_sandbox_without_the_other_bots(croupier, league, write, require):
    require("bwrap")
    games = [{"id": "pig", "rules": ["one-die"], "options": {"goal": 20}, "seats": 3}]
    file = league({}, games, sandbox="required", move_seconds=17)
    file.write_text('bots = "submissions/*"\n' + file.read_text())
    notes = str(write("notes.txt", "hold").resolve())
    write("peek/bot.py", f"def choose(turn): return open({notes!r}).read()")
    before = sorted(Path().rglob("*"))
    assert croupier.json("check", "bot", "./peek", *TWO)["failed"] == 0
    report = croupier.json("check", "bot", "./peek", "--league", file, code=1)
    assert (report["sandbox"], report["move_seconds"]) == (True, 17)
    assert "FileNotFoundError" in report["failures"][0]["detail"]
    assert report["failures"][0]["ruleset"] == "pig + one-die (goal=20, seats=3)"
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("source", "missing"),
    [
        ("from plan import choose", "plan.py"),
        ("def choose(turn): return __import__('plan').choose(turn)", "plan.py"),
        ("def choose(turn): return open('data/move').read()", "move"),
    ],
    ids=["at start", "in play", "data"],
)
def test_a_lone_file_goes_without_its_neighbours_as_in_a_league(croupier, write, source, missing):
    write("ada/bot.py", source), write("ada/plan.py", HOLD), write("ada/data/move", "hold")
    [failure] = croupier.json("check", "bot", "ada/bot.py", *TWO, code=1)["failures"]
    assert f"{missing}`; hand in a folder or a zip file" in failure["detail"]
    assert croupier.json("check", "bot", "./ada", *TWO)["failed"] == 0


def test_what_a_league_would_refuse_fails_without_a_league(croupier, write, monkeypatch):
    monkeypatch.setenv("MY_MOVE", "hold")
    write("ada/bot.py", "import os\nMOVE = os.environ['MY_MOVE']")
    assert "KeyError: 'MY_MOVE'" in croupier("check", "bot", "./ada", *TWO, code=1).stdout
    Path("ada/weights").symlink_to(write("weights", "").absolute())
    told = croupier("check", "bot", "./ada", *TWO, code=1).stdout
    assert "could not be read: `weights` is a link to something outside it" in told


def test_a_bot_that_passes_without_its_requirements_is_warned(croupier, write):
    write("ada/bot.py", HOLD), write("ada/requirements.txt", "numpy")
    assert "requirements.txt was not installed" in croupier("check", "bot", "./ada", *TWO).stdout


@pytest.mark.slow
def test_at_home_a_leagues_check_says_what_it_could_not_apply(croupier, league, write, monkeypatch):
    monkeypatch.setenv("PATH", str(write("empty/file", "").parent.absolute()))
    games = [{"id": "pig", "options": {"goal": 10}}, {"id": "pig", "rules": ["secret"]}]
    server = {"python": "srv/env", "toolchains": ["srv/go", "empty"], "plugins": ["secret.py"]}
    file = league({"staff": "srv/staff.py"}, games, sandbox="required", **server)
    write("ada.py", HOLD)
    croupier("play", "pig", "random", "random", "--seed", "test", "--db", "one.db")
    steps = croupier.exported("one.db")[0]["steps"]
    step = next(number for number, step in enumerate(steps, 1) if "action" in step)
    keys = ["plugins", "toolchains", "python", "game", "sandbox"]
    for command in (("check", "bot", "--matches", 1), ("replay", "ask", "one.db", 1, step)):
        report = croupier.json(*command, "ada.py", "--league", file)
        assert [each["key"] for each in report["not_applied"]] == keys
        told = croupier(*command, "ada.py", "--league", file)
        assert re.findall(r"The league's `(\w+)` was not applied: ", told.stdout) == keys
        assert "no sandbox" in told.stderr
    assert "secret.py" in croupier.refusal("league", "run", file)


def test_at_home_a_league_needs_one_game_that_can_be_played(croupier, league):
    file = league({"a": "random"}, [{"id": "secret"}], plugins=["secret.py"])
    line = croupier.refusal("check", "bot", "random", "--league", file)
    assert re.search("none of its games can be played here: secret.py.*unknown game", line)


def test_a_leagues_bot_is_checked_by_name_under_its_caps(croupier, league, write):
    write("greedy.py", "import time\ndef choose(turn): return [b'x' * 400_000_000, time.sleep(60)]")
    file = league({"ada": "greedy.py", "lin": {"remote": True}}, memory_mb=300)
    told = croupier("check", "bot", "ada", "--league", file, code=1).stdout
    # The kernel or the supervisor may be first.
    assert re.search("MemoryError|more than 300 MB", told)
    assert "1 match, 1 decision," in told
    assert "is remote" in croupier.refusal("check", "bot", "lin", "--league", file)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nobody.py", "nobody.py: no such file"),
        ("hold-at:limit=1|2", "makes several bots"),
        ("random --game pgi", "did you mean `pig`?"),
        ("random --rule one-die", "add `--game GAME`"),
        ("random --game pig --seats 11", "seats 2 to 10, not 11"),
        ("random --league league.toml --game pig", "--league sets the games"),
        ("random --league league.toml --no-clock", "--league sets the games"),
        ("random --league league.toml", "league.toml: no such file"),
    ],
)
def test_bad_input(croupier, arguments, message):
    assert message in croupier.refusal("check", "bot", *arguments.split())
