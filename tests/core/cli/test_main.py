import json
import subprocess

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("leage", "Did you mean 'league'?"),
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


def test_a_reader_that_stops_early_causes_no_complaint(croupier, league):
    croupier("league", "run", league({"a": "random", "b": "random"}, meetings=2000))
    export = croupier.start("replay", "export", "league.db", stderr=subprocess.PIPE)
    assert json.loads(export.stdout.readline())["match"] == 1
    export.stdout.close()
    assert export.stderr.read() == ""
