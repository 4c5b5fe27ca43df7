"""Finding programs, limiting them, and leaving none behind."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from croupier.bots.command import split_command
from croupier.bots.confinement import Confinement, ResourceLimits
from croupier.bots.entrant import LaunchedBot
from croupier.bots.lookup import command_entrant
from croupier.launch.build import build
from croupier.launch.process import ProcessSpec, SupervisedProcess

# It starts a daemon, whose own parent exits, and then it never answers.
PARENT = """
    import os, subprocess, sys, time

    def choose(turn):
        daemon = int(subprocess.check_output([sys._base_executable, r"{folder}\\daemonise.py"]))
        open(rf"{folder}\\{{os.getpid()}} {{daemon}}.pids", "w").close()
        time.sleep(600)
"""
DAEMONISE = """
    import subprocess, sys
    command = [sys.executable, "-c", "import time; time.sleep(600)"]
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    print(subprocess.Popen(command, creationflags=subprocess.DETACHED_PROCESS, **quiet).pid)
"""


@pytest.mark.parametrize("command", ["league", "play and its supervisor", "connect"])
def test_a_killed_runner_leaves_no_bot_or_child(croupier, league, write, wait_until, command):
    write("daemonise.py", DAEMONISE)
    bot = write("parent.py", PARENT.format(folder=Path.cwd()))
    if command == "league":
        file = league({"parent": {"use": bot}, "random": {"use": "random"}}, move_seconds=600)
        launcher = croupier.start("league", "run", file, "--workers", "2")
    elif command == "connect":
        address = croupier.serve("serve", "--no-clock")
        launcher = croupier.start("connect", bot, "--address", address, "--game", "pig")
    else:
        launcher = croupier.start("play", "pig", bot, "random", "--move-seconds", "600")
    note = wait_until(lambda: next(Path().glob("*.pids"), None))
    player, daemon = (psutil.Process(int(pid)) for pid in note.stem.split())
    family = psutil.Process(launcher.pid).children(recursive=True)
    assert player in family

    # croupier.exe starts the python.exe of the virtual environment, which starts the real one.
    pythons = [each for each in reversed(player.parents()) if each in family]
    runner, *supervisors = [each for each in pythons if each.cmdline()[0] == sys._base_executable]
    for process in [*(supervisors if "supervisor" in command else []), runner]:
        process.kill()
    try:
        wait_until(lambda: not any(each.is_running() for each in [*family, daemon]))
    finally:
        for process in [*family, daemon]:  # A survivor would hold pytest's output open.
            with suppress(psutil.Error):
                process.kill()
    if command == "league":
        assert not list(Path(os.environ["TEMP"]).rglob("croupier-bot-*"))


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("x = b'x' * 20 * 2**20; time.sleep(1)", "exited with code 0"),
        ("x = b'x' * 200 * 2**20; time.sleep(60)", "using more than 100 MB of memory"),
        ("x = b'x' * 60 * 2**20; start('x = b\"x\" * 60 * 2**20').wait()", "100 MB of memory"),
        ("[start('pass') for _ in range(4)][0].wait()", "than 3 processes"),
        ("open('scratch/a', 'wb').write(bytes(2**21)); time.sleep(60)", "than 1 MB of files"),
        ("os._exit(0xC0000005 - 2**32)", "exited with code 0xC0000005"),
    ],
    ids=["within", "memory", "memory with a child's", "processes", "files", "crash"],
)
def test_limits(source, ending):
    (scratch := Path("scratch").absolute()).mkdir()
    preamble = """import os, subprocess, sys, time
def start(source):
    return subprocess.Popen([sys.executable, '-c', source + '; import time; time.sleep(60)'])
"""
    command = [sys._base_executable, "-c", preamble + source]
    noisy = os.environ | {"PYTHONWARNINGS": "nonsense"}  # Python complains of it as it starts.
    spec = ProcessSpec(command, Path(), noisy, scratch, ResourceLimits(100, 3, 1))
    process = SupervisedProcess(spec, print)
    assert process.wait(120)
    assert process.describe_exit().endswith(ending)
    assert not scratch.exists()


def failure_of(command):
    words, limits = split_command(command), Confinement(sandbox=False)
    bot = LaunchedBot("ada", "", words, Path.cwd(), build=(words,), confinement=limits)
    return build(bot, print)


@pytest.mark.parametrize(
    ("file", "typed"),
    [
        ("target/bot.exe", "./target/bot"),  # As Cargo and Go name it.
        ("build/bot", "./build/bot"),  # As `go build -o build/bot` names it.
        ("bot.exe", "bot.exe"),
    ],
)
def test_an_exe_is_found_as_a_starter_names_it(file, typed):
    Path(file).parent.mkdir(exist_ok=True)
    shutil.copy(os.environ["COMSPEC"], file)
    assert "exited with code 7" in failure_of(f"{typed} /c exit 7")


def test_a_cmd_is_preferred_to_the_shell_script_beside_it(write, monkeypatch):
    write("Program Files/npm", "#!/bin/sh")
    folder = write("Program Files/npm.cmd", "@echo %1 %2\n@exit /b 7").parent
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    assert failure_of("npm run 'a b'").endswith('exited with code 7: run "a b"')


def test_a_shell_script_is_refused_with_the_cause(write):
    write("run.sh", "#!/bin/sh")
    assert "Windows ignores its `#!` line" in failure_of("./run.sh")


def test_a_path_into_a_bots_folder_is_made_relative():
    typed = str(Path("Main.py").absolute())
    command = ("python", typed, typed.replace("\\", "/"), typed.lower())
    made = command_entrant("ada", command, Path()).command
    assert made == ("python", "./Main.py", "./Main.py", "./main.py")
