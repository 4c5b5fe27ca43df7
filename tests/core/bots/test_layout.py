import shutil
from pathlib import Path

import pytest

from croupier import InputError
from croupier.bots.layout import find_entry_file, find_root

HOLD = "def choose(turn): return turn.legal[-1]"


@pytest.mark.parametrize(
    ("files", "root", "entry"),
    [
        ("src/bot.py tests/bot.py pyproject.toml", "", "src/bot.py"),
        ("src/p/bot.py src/p/__init__.py setup.py test_p.py", "", "src/p/bot.py"),
        ("src/p/plan.py src/p/__init__.py conftest.py", "", "src/p/plan.py"),
        ("src/bot.py old/bot.py README.md", "", "src/bot.py"),
        ("p/bot.py p/__init__.py README.md", "", "p/bot.py"),
        ("app/bot.py requirements.txt", "", "app/bot.py"),
        ("code/src/bot.py code/data report.pdf", "code", "src/bot.py"),
        ("code/bot.py report.pdf", "code", "bot.py"),
        ("code/bot.toml code/bot.py report.pdf", "code", "bot.toml"),
        ("main.py src/bot.py", "", "main.py"),
        ("test_bot.py data/x", "", "test_bot.py"),
        ("v2/p/bot.py v2/p/__init__.py", "v2/p", "bot.py"),
    ],
)
def test_where_the_bot_is(write, files, root, entry):
    for name in files.split():
        write(f"ada/{name}", "")
    assert find_root(Path("ada")) == Path("ada", root)
    assert find_entry_file(Path("ada", root)) == Path("ada", root, entry)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ("v1/bot.py v2/bot.py", "any of `v1/bot.py`, `v2/bot.py`; keep one"),
        ("v1.zip v2.zip", "any of `v1.zip`, `v2.zip`; keep one"),
        ("a.py b.py src/c.py", "call the main file bot.py"),
        ("Bot 2.ipynb", "is a notebook; export it as bot.py"),
        ("main.go", "hand in Python, or add a bot.toml"),
    ],
)
def test_a_folder_without_one_bot_says_why(croupier, write, files, message):
    for name in files.split():
        write(f"ada/{name}", "")
    with pytest.raises(InputError, match=message):
        find_entry_file(find_root(Path("ada")))
    assert message in croupier.refusal("play", "pig", "./ada", "random")


def test_the_same_shapes_play_outside_a_league(croupier, write):
    write("ada/src/bot.py", HOLD), write("ada/pyproject.toml", "")
    write("bo/bot.toml", "run = 'python -m croupier.sdk main.py'\ngames = 'Pig'")
    write("bo/main.py", HOLD)
    shutil.make_archive("cy", "gztar", "bo")
    shutil.make_archive("di/final", "zip", "ada")
    quick = ("--set", "goal=10", "--move-seconds", "20")
    match = croupier.json("play", "pig", "./ada", "cy.tar.gz", "./di", *quick)
    assert (sorted(match["bots"]), match.get("faults") or []) == (["ada", "cy", "di"], [])
    croupier("duel", "pig", "cy.tar.gz", "./di", "--matches", "4", *quick)
    croupier("check", "bot", "./di", "--game", "pig", "--seats", "2", "--matches", "1", *quick)
    assert "is a notebook" in croupier.refusal("play", "pig", write("a.ipynb", "{}"), "random")
