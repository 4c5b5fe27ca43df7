"""Folders with a bot.toml, outside a league."""

from pathlib import Path

import pytest

from croupier import InputError
from croupier.bots.command import split_command
from croupier.bots.entrant import Readiness
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.match.settings import MatchSettings
from croupier.runner.prepare import prepare_bots

RUN = 'run = "python -m croupier.sdk built.py"\n'


def prepare(host, *folders):
    bots = [find_entrant(host, BotSpec(folder, {})) for folder in folders]
    return [readiness for _, readiness in prepare_bots(bots, [], MatchSettings())]


def test_a_folder_is_built_once_in_place_and_then_plays(host, write, play):
    write("ada/source", "def choose(turn): return turn.legal[-1]")
    build = """build = ["cp source built.py", "sh -c 'echo >> builds'"]\n"""
    write("ada/bot.toml", f'{RUN}{build}games = "Pig"')
    assert prepare(host, "ada", "ada") == [Readiness(("pig",))] * 2
    assert Path("ada/builds").read_text() == "\n"
    assert not play("pig", ["ada", "baseline"])[0].faults


@pytest.mark.parametrize(
    ("build", "absence"),
    [
        ("sh fail", "`sh fail` exited with code 3: a.c:1: error: no ; / int x / ^"),
        ("sh -c 'echo a; exit 1'", "exited with code 1: a"),
        ("no-such-compiler x", "there is no program `no-such-compiler` to run"),
    ],
)
def test_a_failed_build_is_an_absence_with_its_cause(host, write, build, absence):
    write("ada/fail", "printf 'Compiling\\na.c:1: error: no ;\\n int x\\n ^\\nBye\\n'; exit 3")
    write("ada/bot.toml", f'{RUN}build = "{build}"')
    [readiness] = prepare(host, "ada")
    assert readiness.absence.startswith("did not build: ")
    assert readiness.absence.endswith(absence)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ada/bot.toml: `run` is missing"),
        (f"{RUN}biuld = 'make'", "line 2: unknown key `biuld`; did you mean `build`?"),
        (f"{RUN}protocol = 'line'", "line 2: unknown protocol `line`; did you mean `lines`?"),
        (f"{RUN}build = 'npm ci && tsc'", "line 2: `&&` needs a shell"),
        (f'{RUN}build = "tools\\\\x\\build"', "line 2: the command has a stray control"),
        (f"{RUN}games = ['pigg']", "unknown game `pigg`; did you mean `pig`?"),
        ("run = ./bot", "line 1: not valid TOML"),
    ],
)
def test_a_mistake_in_a_bot_file_is_named(host, write, text, message):
    write("ada/bot.toml", text)
    with pytest.raises(InputError) as refusal:
        prepare(host, "ada")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        (r"java -jar target\bot.jar", ("java", "-jar", "target/bot.jar")),
        (r".\bot my\ file 'a\n' " + '"b\\n"', ("./bot", "my file", r"a\n", r"b\n")),
        (r"C:\bots\.venv\python ..\..\@a.py", ("C:/bots/.venv/python", "../../@a.py")),
        (r'"C:\My Bots\a.exe" \\host\share\.b', (r"C:\My Bots\a.exe", "//host/share/.b")),
        (r"grep a\.b .\my\ file", ("grep", "a.b", "./my file")),
        ("python3 bot.py", ("python", "bot.py")),
        ("sh -c 'a && b' ';'", ("sh", "-c", "a && b", ";")),
    ],
)
def test_commands(typed, words):
    assert split_command(typed) == words


def test_outside_a_league_an_edit_stops_play_before_it_mixes_two_bots(write, play):
    write("bot.py", "import os\ndef choose(turn):\n    open(__file__, 'w').close(); os._exit(3)")
    with pytest.raises(InputError, match=r"bot\.py changed during play"):
        play("pig", ["bot.py", "random"], matches=4)
