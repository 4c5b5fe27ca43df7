import shutil
from pathlib import Path

import pytest

BOTS = {"ada": "random", "bo": "baseline", "cy": "random"}
HAND_BACK = ("league", "handback", "league.db", "--out")


def contents(folder):
    paths = Path(folder).rglob("*")
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture(autouse=True)
def an_earlier_handback(croupier, league, in_an_empty_folder):
    """Hand back three bots, and then play on without `cy` and with `dee`."""
    croupier("league", "run", league(BOTS))
    croupier(*HAND_BACK, "back")
    croupier("league", "run", league({"ada": "random", "bo": "baseline", "dee": "random"}))


def test_a_refreshed_folder_is_the_same_as_a_new_one(croupier):
    Path("back/ada/faults.csv").unlink()
    croupier(*HAND_BACK, "back")
    croupier(*HAND_BACK, "new")
    assert contents("back") == contents("new")
    assert sorted(path.name for path in Path("back").iterdir()) == ["ada", "bo", "dee"]


def test_whatever_the_organiser_added_edited_or_copied_is_kept(croupier, write):
    shutil.copytree("back/ada", "back/ada-week-1")
    for name in ("marks.txt", "ada/feedback.txt", "ada/log.txt", "cy/standings.csv"):
        write(f"back/{name}", "mine")
    mine = {
        name: content
        for name, content in contents("back").items()
        if content == b"mine" or name == "cy" or name.startswith("ada-week-1")
    }
    croupier(*HAND_BACK, "back")
    croupier(*HAND_BACK, "new")
    assert contents("back") == contents("new") | mine


@pytest.mark.parametrize("name", ["bo/standings.csv", "dee", "dee/faults.csv"])
def test_a_file_in_the_way_is_named_and_nothing_changes(croupier, write, name):
    write(f"back/{name}", "mine")
    before = contents("back")
    assert f"back/{name} is not from a handback" in croupier.refusal(*HAND_BACK, "back")
    assert contents("back") == before


def test_a_link_is_never_followed(croupier):
    Path("back/ada").rename("ada")
    Path("back/ada").symlink_to("../ada")
    before = contents("ada")
    assert "back/ada is not from a handback" in croupier.refusal(*HAND_BACK, "back")
    assert contents("ada") == before
