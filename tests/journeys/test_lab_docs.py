"""The lab's pages, and the example that learns Pig, do what they say."""

import re
import shutil
import subprocess
import sys

import pytest

import croupier_tournament
from croupier import bridges


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.slow
def test_the_page_on_bots_shows_what_its_commands_print(follow_docs, root):
    output = follow_docs("docs/bots.md")
    shown = blocks(root / "docs/bots.md", "text")
    assert len(shown) == 3
    assert [text for text in shown if text not in output] == []


@pytest.mark.slow
def test_the_guide_ends_with_a_tuned_bot_that_beats_the_baseline_70_to_30(follow_docs, root):
    output = follow_docs("docs/guide.md")
    shown = blocks(root / "docs/guide.md", "text")
    assert len(shown) == 5
    assert [text for text in shown if text not in output] == []
    assert float(re.search(r"95% interval ([\d.]+)%", shown[-1])[1]) > 70
    assert "`liar` passed." in output


def test_the_bot_that_looks_ahead_plays(follow_docs):
    assert "`flat` wins" in follow_docs("docs/look-ahead.md")


def test_the_labs_commands_run(follow_docs):
    assert follow_docs("docs/lab.md").count("is better than") == 3


def test_the_python_examples_run_and_name_all_that_is_public(root, write):
    pytest.importorskip("pettingzoo")
    pytest.importorskip("pyspiel")
    page = root / "docs/python.md"
    write("friendly.toml", *blocks(page, "toml"))
    subprocess.run([sys.executable, write("page.py", "".join(blocks(page, "python")))], check=True)
    public = [*croupier_tournament.__all__, *bridges.__all__]
    assert [name for name in public if name not in page.read_text()] == []


@pytest.mark.slow
def test_a_policy_learned_through_pettingzoo_beats_random_in_a_league(root, league):
    pytest.importorskip("pettingzoo")
    shutil.copytree(root / "examples/learn_pig", "learner")
    subprocess.run([sys.executable, "learner/train.py"], check=True)
    file = league({"learner": "./learner", "random": "random"}, [{"id": "pig"}], meetings=1000)
    best, _ = croupier_tournament.run_league(file)["games"][0]["standings"]
    assert (best["bot"], best["faults"]) == ("learner", 0)
    assert best["win_share_interval"][0] > 0.5


@pytest.mark.slow
def test_a_strangers_game_gets_its_luck_taken_out(follow_docs):
    output = follow_docs("docs/analysis.md")
    assert output.count("Luck is taken out") == 2
    assert output.count("the best was `roll`") == 3
