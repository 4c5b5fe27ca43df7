import csv
import json
import os
import resource
import signal
import zipfile
from pathlib import Path

import pytest

HAND_BACK = ("league", "handback", "league.db", "--out", "back")


def rows(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def replays(bot):
    return list(map(json.loads, Path("back", bot, "replays.jsonl").read_text().splitlines()))


def everything(bot):
    return "".join(path.read_text("utf-8") for path in Path("back", bot).iterdir())


def test_each_bot_gets_its_own_and_nothing_else(croupier, league, write):
    write("ada.py", "print('ada printed')\ndef choose(turn): raise ValueError('ada threw')")
    write("bo.py", "print('bo printed')\ndef choose(turn): return 'hold'")
    write("cy.py", "def choose(turn)")
    bots = {"ada": "ada.py", "bo": "bo.py", "cy": "cy.py", "staff": "random"}
    croupier("league", "run", league(bots, [{"id": "pig"}]))
    croupier(*HAND_BACK)
    assert sorted(os.listdir("back")) == list(bots)  # noqa: PTH208
    exported = croupier.exported()
    for bot in bots:
        own = [line["match"] for line in exported if bot in line["bots"]]
        assert [line["match"] for line in replays(bot)] == own
        assert [row["bot"] for row in rows(f"back/{bot}/standings.csv")] == [bot]
        for author, words in [("ada", "ada printed"), ("ada", "ada threw"), ("bo", "bo printed")]:
            assert (words in everything(bot)) == (bot == author)
        assert '"secret":' not in everything(bot)
    assert [row["cause"] for row in rows("back/ada/faults.csv")] == ["crash"] * 8
    assert rows("back/bo/faults.csv") == []
    assert "SyntaxError" in rows("back/cy/standings.csv")[0]["note"]
    assert "SyntaxError" in Path("back/cy/log.txt").read_text()
    assert croupier.json("replay", "verify", "back/bo/replays.jsonl")["checked"] == 8


@pytest.mark.parametrize("anonymous", [False, True])
@pytest.mark.slow
def test_once_closed_each_author_can_check_the_dice_of_what_counted(croupier, league, anonymous):
    keys = {"repeat_deals": True, "anonymous": anonymous, "meetings": 12}
    bots, games = dict.fromkeys(["ada", "bobby", "cyril"], "random"), [{"id": "pig", "seats": 3}]
    croupier("league", "run", league(bots | {"gone": "random"}, games, **keys))
    result = croupier.json("league", "run", league(bots, games, **keys))
    croupier("league", "close", "league.db")
    croupier(*HAND_BACK)
    report = croupier.json("replay", "verify", "back/ada/replays.jsonl")
    assert report["dice_checked"] == result["matches"] > 0
    assert (report["secret_hashes"], report["deals_unproved"]) == ([result["secret_hash"]], 0)
    assert ("bobby" in everything("ada")) != anonymous


def test_any_name_gets_a_folder_of_its_own_inside(croupier, league):
    names = ["../up", "___up", "..", "/", "Ada", "ada", "骰" * 100, "NUL", "Zoë"]
    croupier("league", "run", league(dict.fromkeys(names, "random"), meetings=2))
    folders = croupier.json(*HAND_BACK, env=os.environ | {"LC_ALL": "C"})["folders"]
    assert sorted(map(Path, folders.values())) == sorted(Path("back").iterdir())
    assert len({folder.casefold() for folder in folders.values()}) == len(names)
    assert [folders[name][5:] for name in ("___up", "../up", "NUL", "Zoë")] == (
        ["___up", "___up (2)", "_NUL", "Zoë"]
    )
    for name, folder in folders.items():
        assert rows(f"{folder}/standings.csv")[0]["bot"] == name


def test_nothing_is_overwritten_or_left_half_written(croupier, league, write):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    croupier("league", "run", league({"a": "random", "b": "random"}, meetings=400))
    assert "free disk space" in croupier(*HAND_BACK, code=2, preexec_fn=limit_file_size).stderr
    assert list(Path("back").iterdir()) == []
    mine = write("back/marks.txt", "mine")
    assert "name a new or empty folder" in croupier.refusal(*HAND_BACK)
    assert list(Path("back").iterdir()) == [mine]


def test_accents_survive_a_locale_that_has_only_ascii(croupier, league):
    with zipfile.ZipFile("Zoë.zip", "w") as archive:
        archive.writestr("mon café/bot.py", "def choose(turn): return 'hold'")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    file = league({"b": "random"})
    file.write_text(f'bots = "*.zip"\n{file.read_text()}')
    croupier("league", "run", file, env=env)
    croupier(*HAND_BACK, env=env)
    [row] = rows("back/Zoë/standings.csv")
    assert (row["bot"], row["matches"], row["faults"]) == ("Zoë", "4", "0")
