"""The tutorials work in an empty folder, with nothing but what they say."""

import re
import runpy
import shlex
import subprocess
import sys
from fractions import Fraction
from functools import partial
from itertools import permutations
from pathlib import Path
from textwrap import indent
from types import SimpleNamespace

import pytest

from croupier import Host, Result, State
from croupier.testing import check_game, host_for

FILE = r"```python\n# (?P<name>\S+)\n(?P<source>.*?)```"


@pytest.fixture
def saved(root, write):
    """Save a tutorial's files, and load some of them."""

    def saved(page, *plugins):
        for name, source in re.findall(FILE, (root / "docs" / page).read_text(), re.DOTALL):
            write(name, source)
        return Host(plugins)

    return saved


def after(ruleset, *steps):
    state = State(ruleset)
    for step in steps:
        state.choose(step) if isinstance(step, str) else state.roll(step)
    return state


@pytest.mark.parametrize("page", ["new-rule.md", "new-game.md", "checking.md"])
@pytest.mark.slow
def test_the_steps_work_in_order(croupier, root, write, page):
    output, text = "", (root / "docs" / page).read_text()
    for block in re.finditer(FILE + "|```sh\n(?P<commands>.*?)```", text, re.DOTALL):
        if block["name"]:
            write(block["name"], block["source"])
        for program, *words in map(shlex.split, (block["commands"] or "").splitlines()):
            if program == "python":
                subprocess.run([sys.executable, *words], check=True)
            elif program == "croupier" and "you" not in words:
                output += croupier(*words).stdout
    assert "passed every check" in output
    assert not re.search("faulted|void", output)
    for shown in re.findall("```text\n(.*?)```", text, re.DOTALL):
        assert shown in output


def test_a_rule_changes_the_dice(saved):
    ruleset = saved("new-rule.md", "big_dice.py").ruleset("pig", ["big-dice", "big-pig"])
    assert State(ruleset).waiting.sides == 8
    assert after(ruleset, [8, 7]).view(0).turn_total == 15 + 2
    assert after(ruleset, [7, 7]).view(0).turn_total == 28


def test_a_rule_adds_an_action(saved):
    ruleset = saved("new-rule.md", "stash.py").ruleset("pig", ["stash"])
    state = after(ruleset, [6, 5], "stash", [4, 2])
    assert ruleset.actions == ("roll", "hold", "stash")
    assert (state.waiting.seat, list(state.waiting.legal)) == (0, ["roll", "hold"])
    assert (state.view(0).banks, state.view(0).turn_total) == ([11, 0], 6)


def test_a_rule_adds_to_the_view_of_a_bot_over_grpc(saved, play):
    host = saved("new-rule.md", "stash.py", "open_stash.py")
    played = play(host.ruleset("pig", ["open-stash"], {"stashes": 2}), ["thrifty.py", "random"], 10)
    stashes = [sum(step[:2] == (0, "stash") for step in replay.steps) for replay in played]
    assert not any(replay.faults or replay.void for replay in played)
    assert max(stashes) == 2


def test_the_three_rules_pass_the_check_together(saved):
    host = saved("new-rule.md", "big_dice.py", "stash.py", "open_stash.py")
    check_game("pig", ["big-dice", "open-stash"], {"goal": 40}, seats=3, matches=10, host=host)


def test_the_example_is_what_the_tutorial_makes(croupier, root, saved):
    croupier("new", "game", "kuhn-poker")
    saved("new-game.md")
    for name in ("kuhn_poker.py", "test_kuhn_poker.py", "pyproject.toml"):
        made, kept = Path("kuhn-poker", name), root / "examples/kuhn_poker" / name
        assert made.read_text() == kept.read_text()


def test_the_examples_own_tests_pass(root):
    names = runpy.run_path(root / "examples/kuhn_poker/test_kuhn_poker.py")
    assert len([test() for name, test in names.items() if name.startswith("test_")]) == 2


def test_kuhn_poker_passes_the_check_of_as_many_matches_as_were_asked(croupier, root):
    plugin = ("--plugin", root / "examples/kuhn_poker/kuhn_poker.py")
    report = croupier.json("check", "game", "kuhn-poker", "--matches", 100, *plugin)
    assert (report["checked"], report["failed"], report["seats"]) == (100, 0, [2])


@pytest.mark.parametrize(
    ("betting", "with_the_king", "with_the_jack", "shown"),
    [
        ("check check", 1, -1, True),
        ("check bet fold", -1, -1, False),
        ("check bet call", 2, -2, True),
        ("bet fold", 1, 1, False),
        ("bet call", 2, -2, True),
    ],
)
def test_each_ending_of_kuhn_poker(root, betting, with_the_king, with_the_jack, shown):
    ruleset = host_for(root / "examples/kuhn_poker/kuhn_poker.py").ruleset("kuhn-poker")
    for card, chips in ((3, with_the_king), (1, with_the_jack)):
        state = after(ruleset, [card], [2], *betting.split())
        assert state.waiting.scores == (chips, -chips)
        assert state.history(1)[0].faces == ((card,) if shown else None)


def test_the_leak_that_the_tutorial_suggests_is_caught(root, write):
    source = (root / "examples/kuhn_poker/kuhn_poker.py").read_text()
    leaky = write("kuhn_poker.py", source.replace('{"card":', '{"cards": self.cards, "card":'))
    with pytest.raises(AssertionError, match="failed the `leak` check"):
        check_game("kuhn-poker", host=host_for(leaky))


def test_kuhn_pokers_baseline_wins_the_games_value_from_itself(root):
    host = host_for(root / "examples/kuhn_poker/kuhn_poker.py")
    baseline = host.bots("baseline")["kuhn-poker"].strategy

    def value(state):
        if isinstance(state.waiting, Result):
            return Fraction(state.waiting.scores[0])
        total = 0
        for draw in (1 / 6, 3 / 6, 5 / 6):
            rng, branch = SimpleNamespace(random=partial(float, draw)), state.copy()
            branch.choose(baseline(SimpleNamespace(view=state.view(state.waiting.seat), rng=rng)))
            total += value(branch)
        return total / 3

    deals = [after(host.ruleset("kuhn-poker"), *deal) for deal in permutations([[1], [2], [3]], 2)]
    assert sum(map(value, deals)) / 6 == Fraction(-1, 18)


def test_a_simultaneous_move_reaches_the_other_bot_only_afterwards(saved, play, write):
    write(
        "spy.py",
        """
        WANTS_HISTORY = True

        def choose(turn):
            print("before", turn.view.shapes, [step.action for step in turn.history])
            return "paper"

        def finish(outcome):
            print("after", outcome.view.shapes, [step.action for step in outcome.history])
        """,
    )
    ruleset = saved("new-game.md", "roshambo.py").ruleset("roshambo")
    played = play(ruleset, [lambda turn: "rock", "spy.py"])
    assert played[0].places == (2, 1)
    assert played.output.decode().splitlines() == [
        "before [] [None]",
        "after ['rock', 'paper'] ['rock', 'paper']",
    ]
    assert after(ruleset, "rock", "scissors").waiting.places == (1, 2)
    assert after(ruleset, "rock", "rock").waiting.places == (1, 1)


def test_the_page_on_boards_and_cards_quotes_the_examples(root):
    sources = "".join(map(Path.read_text, (root / "examples/boards_and_cards").glob("*.py")))
    quoted = re.findall(
        "```python\n(.*?)```", (root / "docs/boards-and-cards.md").read_text(), re.S
    )
    assert len(quoted) == 6
    for code in quoted:
        assert any(indent(code, "    " * depth) in sources for depth in range(3)), code


def test_the_tests_of_connect_four_and_hearts_pass(root):
    names = runpy.run_path(root / "examples/boards_and_cards/test_boards_and_cards.py")
    assert len([test() for name, test in names.items() if name.startswith("test_")]) == 3


def test_the_baselines_of_connect_four_and_hearts_beat_random(root, play):
    host = Host(
        root / f"examples/boards_and_cards/{name}.py" for name in ("connect_four", "hearts")
    )

    def played(game, rivals):
        baseline = host.bots("baseline")[game].strategy
        return play(host.ruleset(game), [*["random"] * rivals, baseline], matches=100)

    assert sum(replay.places == (2, 1) for replay in played("connect-four", 1)) > 90
    # An even share of the 26 penalties would be 6.5 a hand.
    assert sum(replay.scores[3] for replay in played("hearts", 3)) / 100 > -4
