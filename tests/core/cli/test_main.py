import json
import subprocess
import sys
from pathlib import Path

import pytest

from croupier.cli.main import run


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("leage", "Did you mean 'league', 'learn'?"),
        ("league run", "(see `croupier league run --help`)"),
        ("games --jsn", "--json"),
        ("games --plugin", "expected one argument"),
        ("replay show x.db first", "Invalid value for 'MATCH'"),
    ],
)
def test_a_mistyped_command_gets_one_line(croupier, arguments, message):
    assert message in croupier.refusal(*arguments.split())


def test_a_group_alone_lists_its_commands(croupier):
    assert "--plugin FILE" in croupier().stdout
    assert "standings" in croupier("league").stdout


def test_an_error_is_json_when_the_logs_are(croupier):
    assert "unknown game" in json.loads(croupier.refusal("games", "go", "--log-json"))["error"]


def test_an_error_cannot_drive_the_terminal(croupier):
    assert "`\\x1b[2J\\n`" in croupier.refusal("games", "\x1b[2J\n")


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        ("--version", 0, "croupier "),
        ("check game cups --rule crash", 1, "ZeroDivisionError"),
        ("games go", 2, "error: unknown game `go`"),
    ],
)
def test_the_installed_command_exits_with_its_code(data, arguments, code, said):
    program = Path(sys.executable).with_name("croupier")
    command = [program, *arguments.split(), "--plugin", data / "broken_games.py"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == code
    assert said in (done.stderr if code == 2 else done.stdout)


def test_each_command_in_a_process_sets_up_the_logs_for_itself(league, capsys):
    line = ["league", "run", str(league({"a": "random", "b": "random"}))]
    assert run([*line, "--db", "1.db", "--log-json"]) == 0
    assert json.loads(capsys.readouterr().err.splitlines()[0])["event"]
    assert run([*line, "--db", "2.db"]) == 0
    assert capsys.readouterr().err.startswith("[")


def test_a_reader_that_stops_early_causes_no_complaint(croupier, league):
    croupier("league", "run", league({"a": "random", "b": "random"}, meetings=2000))
    export = croupier.start("replay", "export", "league.db", stderr=subprocess.PIPE)
    assert json.loads(export.stdout.readline())["match"] == 1
    export.stdout.close()
    assert export.stderr.read() == ""
