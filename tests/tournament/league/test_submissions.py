"""Collecting a league's bots: finding, naming, copying and building them."""

import os
import pickle
import shutil
from pathlib import Path

import pytest

from croupier import InputError
from croupier_tournament.league.isolation import league_builder
from croupier_tournament.league.load import load_league

HOLD = "def choose(turn): return turn.legal[-1]"
RUN = 'run = "python -m croupier.sdk main.py"\n'


@pytest.fixture
def load(host, write):
    def load(keys):
        return load_league(write("league.toml", f'game = {{id = "pig"}}\n{keys}'), host)

    return load


@pytest.fixture
def take(load):
    """Copy and build a league's bots, and return each with its failure, by name."""

    def take(keys='bots = "subs/*"'):
        league = load(f"sandbox = 'off'\n{keys}")
        with league_builder(league, Path("league.db")) as build:
            built = build(league.bots, lambda *_: None)
            return {bot.name: (bot, failure) for bot, failure in built}

    return take


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ('bots = "subs/*"', ["Zoé L", "ada", "subs/bob", "subs/bob.zip"]),
        (r"Bots = ' subs\* '", ["Zoé L", "ada", "subs/bob", "subs/bob.zip"]),
        ('bots = "subs"', ["Zoé L", "ada", "subs/bob", "subs/bob.zip"]),
        ('bots = ["subs/*.py", "subs/a*", "subs/bob"]', ["Zoé L", "ada", "bob"]),
        ('bots = "s*/*/bot.py"', ["subs/bob"]),
        ('bots = "subs/*/bot.py"', ["bob"]),
        ('bots = "subs/*.py"\nbot = {name = "x", use = "subs/ada.py"}', ["Zoé L", "x"]),
        ('bots = "subs/a*"\nbot = {name = "ada", use = "random"}', ["ada", "subs/ada.py"]),
        ('bots = "*"', ["subs"]),
    ],
)
def test_names(load, write, keys, names):
    for name in ("ada.py", "Zoe\u0301 L.py", "bob/bot.py", "bob.zip", ".hidden", "__MACOSX/x"):
        write(f"subs/{name}", "")
    write("league.db", ""), write("league.logs/ada.log", "")
    assert [bot.name for bot in load(keys).bots] == names


def test_more_bots_than_the_limit_are_refused(load, write):
    for number in range(1001):
        write(f"subs/{number}.py", "")
    with pytest.raises(InputError, match="more than the limit of 1,000 bots"):
        load('bots = "subs/*"')


def test_every_kind_plays_and_every_failure_has_its_reason(croupier, league, write):
    write("subs/file.py", HOLD)
    write("subs/folder/bot.py", "from plan import choose"), write("subs/folder/plan.py", HOLD)
    write("built/My Bot/bot.toml", f'{RUN}build = "cp source main.py"\ngames = "PIG"')
    write("built/My Bot/source", HOLD)
    shutil.make_archive("subs/zip", "zip", "built")
    write("subs/torn.zip", "PK"), write("subs/essay.pdf", "")
    write("subs/typo/bot.toml", "rnu = 'x'")
    write("subs/syntax.py", "def choose(turn)")
    Path("subs/link.py").symlink_to("file.py")
    file = league({"b": "random"})
    file.write_text(f'bots = "subs/*"\n{file.read_text()}')
    result = croupier.json("league", "run", file)
    rows = result["games"][0]["standings"]
    assert {row["bot"]: row["faults"] for row in rows} == {"b": 0, "file": 0, "folder": 0, "zip": 0}
    assert {each["bot"]: each["reason"].partition(";")[0] for each in result["absent"]} == {
        "essay": "could not be read: there is no bot.py or bot.toml",
        "link": "could not be read: it is a link",
        "syntax": "exited with code 1 at start: SyntaxError: expected ':' (syntax.py, line 1)",
        "torn": "could not be read: it is not a valid zip file (File is not a zip file)",
        "typo": "could not be read: bot.toml, line 1: unknown key `rnu`",
    }
    assert not Path("built/My Bot/main.py").exists()


def test_the_usual_shapes_play(croupier, league, write):
    write("subs/src/src/bot.py", HOLD), write("subs/src/pyproject.toml", "")
    write("subs/src/tests/test_bot.py", "")
    shutil.make_archive("subs/tar", "xztar", "subs/src")
    shutil.make_archive("subs/src", "gztar", "subs/src")
    write("crlf/main.py", HOLD), write("crlf/bot.toml", 'run = "./run.sh"')
    Path("crlf/run.sh").write_bytes(b"#!/bin/sh\r\nexec python -m croupier.sdk main.py\r\n")
    shutil.make_archive("subs/crlf/upload", "zip", "crlf")
    write("subs/notes.ipynb", "{}")
    write("subs/helped/plan.py", ""), write("subs/helped/notes.ipynb", "{}")
    file = league({}, meetings=2)
    file.write_text(f'bots = "subs/*"\n{file.read_text()}')
    result = croupier.json("league", "run", file)
    faults = {row["bot"]: row["faults"] for row in result["games"][0]["standings"]}
    assert faults == {"src": 0, "src.tar": 0, "tar": 0, "crlf": 0}
    reasons = [each["reason"] for each in result["absent"]]
    assert ["`notes.ipynb` is a notebook; export it" in each for each in reasons] == [True, True]


def test_a_python_without_lzma_or_bz2_runs_a_league(croupier, league, write):
    write("ada/bot.py", HOLD)
    kinds = ("zip", "xztar", "bztar")
    bots = {"b": "random"} | {kind: shutil.make_archive("a", kind, "ada") for kind in kinds}
    write("lacking/sitecustomize.py", "import sys\nsys.modules.update(_lzma=None, _bz2=None)")
    env = os.environ | {"PYTHONPATH": str(Path("lacking").absolute())}
    absent = croupier.json("league", "run", league(bots), env=env)["absent"]
    assert {each["bot"]: each["reason"].partition(", ")[0] for each in absent} == {
        "bztar": "could not be read: it needs the module `bz2`",
        "xztar": "could not be read: it needs the module `lzma`",
    }


def test_a_build_that_takes_too_long_leaves_its_bot_out(croupier, league, write):
    write("slow/bot.toml", f'{RUN}build = "sleep 600"')
    file = league({"a": "random", "b": "random", "slow": "slow"}, build_seconds=0.2)
    [absent] = croupier.json("league", "run", file)["absent"]
    assert absent["bot"] == "slow"
    assert absent["reason"].startswith("did not build: `sleep 600` did not finish within 0.2 s")


def test_a_bot_is_built_once_and_known_by_its_content(take, write):
    builds = write("builds", "").absolute()
    write("subs/ada/bot.toml", f"""{RUN}build = "sh -c 'echo >> {builds}'" """)
    write("subs/ada/data/weights", "1")
    shutil.make_archive("subs/twin", "zip", "subs", "ada")
    first, again = take(), take()
    assert first == again == pickle.loads(pickle.dumps(first))
    assert first["ada"][0].fingerprint == first["twin"][0].fingerprint
    assert builds.read_text() == "\n"
    write("subs/ada/data/weights", "2")
    assert take()["ada"][0].fingerprint != first["ada"][0].fingerprint
    assert builds.read_text() == "\n\n"


def test_a_failed_build_is_tried_again_from_a_clean_copy(take, write):
    write("subs/ada/make", f"mkdir out && test -e {Path('compiler').absolute()}")
    write("subs/ada/bot.toml", f'{RUN}build = "sh make"')
    assert take()["ada"][1] == "did not build: `sh make` exited with code 1"
    write("compiler", "")
    assert take()["ada"][1] is None


def test_a_command_beside_the_league_gets_neither_its_files_nor_other_bots(take, write):
    keys = 'bots = "subs/*"\nbot = [{name = "a", run = "sh a.sh"}, {name = "b", run = "./b.sh"}]'
    for name in ("a.sh", "b.sh", "lib.sh", "subs/c.py", "league.db-wal", "old.db", "old.logs/a"):
        write(name, "")
    bot, _ = take(keys)["a"]
    assert sorted(path.name for path in bot.folder.rglob("*")) == ["a.sh", "lib.sh", "subs"]
    write("standings.csv", "")
    assert take(keys)["a"][0].fingerprint == bot.fingerprint
    write("lib.sh", "changed")
    assert take(keys)["a"][0].fingerprint != bot.fingerprint


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffRun = " ./bot x "\r\nBUILD = "touch made"\r\nprotocol = "Lines"\r\n'.encode(),
        "run = '.\\bot x'\nbuild = ['touch made']\nprotocol = 'lines'".encode("utf-16"),
    ],
    ids=["bom", "utf-16"],
)
def test_a_bot_file_as_people_type_it_means_the_same(take, write, content):
    Path("subs/ada").mkdir(parents=True)
    Path("subs/ada/Bot.toml").write_bytes(content)
    bot, failure = take()["ada"]
    assert (bot.command, bot.speaks_lines, failure) == (("./bot", "x"), True, None)
    assert (bot.folder / "made").exists()
