import os
import subprocess
import sys

import pytest

from croupier.launch.sandbox import why_no_sandbox

LOOPBACK = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted"


@pytest.fixture
def break_bubblewrap(write, monkeypatch):
    def break_bubblewrap(message):
        (program := write("bin/bwrap", f"#!/bin/sh\necho '{message}' >&2; exit 1")).chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent.absolute()), prepend=os.pathsep)

    return break_bubblewrap


@pytest.mark.parametrize(
    ("message", "is_apparmor"),
    [
        (LOOPBACK, True),
        ("bwrap: setting up uid map: Permission denied", True),
        ("bwrap: Creating new namespace failed: Permission denied", True),
        ("bwrap: execvp /bin/sh: Permission denied", False),
    ],
)
def test_the_remedy_for_apparmor_is_named(break_bubblewrap, monkeypatch, message, is_apparmor):
    break_bubblewrap(message)
    monkeypatch.setattr("croupier.launch.sandbox._bwrap_supports", lambda _: False)
    why = why_no_sandbox.__wrapped__()
    assert message in why
    assert ("bwrap-userns-restrict" in why) == is_apparmor


def test_the_warning_has_the_whole_remedy(break_bubblewrap, croupier_process, league, write):
    break_bubblewrap(LOOPBACK)
    write("bot.py", "def choose(turn): return 'hold'")
    file = league({"a": "bot.py", "b": "random"}, sandbox="auto")
    assert "sudo systemctl reload apparmor`" in croupier_process("league", "run", file).stderr


def test_the_sandbox_works_here(require):
    require("bwrap")
    assert why_no_sandbox.__wrapped__() is None


@pytest.mark.parametrize(("ci", "verdict"), [("", "1 skipped"), ("true", "1 failed")])
def test_a_test_that_needs_the_sandbox_is_skipped_except_in_ci(break_bubblewrap, ci, verdict):
    break_bubblewrap(LOOPBACK)
    test = f"{__file__}::test_the_sandbox_works_here"
    command = [sys.executable, "-m", "pytest", "-rsf", "-p", "no:cacheprovider", test]
    done = subprocess.run(command, env=os.environ | {"CI": ci}, capture_output=True, text=True)
    assert verdict in done.stdout
    assert "RTM_NEWADDR" in done.stdout
