"""What a league's bot can see and use. Each bot here tries only what the test has set up."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from croupier_tournament.league.admission import admit_bots
from croupier_tournament.league.load import load_league

PLAY = "def choose(turn): return turn.legal[-1]\n"
LOOK = """
import json, os, socket

def can(act, *arguments):
    try:
        act(*arguments)
    except OSError:
        return False
    return True

def look(paths, port):
    print("saw", json.dumps({
        "read": [path for path in paths if can(open, path)],
        "wrote": [path for path in ("x", "/x", "/dev/x", "/tmp/x") if can(open, path, "x")],
        "kernel": not os.statvfs("/proc/sys").f_flag & os.ST_RDONLY,
        "network": can(socket.create_connection, ("127.0.0.1", port)),
        "password": any(
            b"hunter2" in open(f"/proc/{pid}/environ", "rb").read()
            for pid in os.listdir("/proc") if pid.isdigit() and can(open, f"/proc/{pid}/environ")
        ),
    }))
"""


@pytest.fixture(autouse=True)
def bubblewrap(require):
    require("bwrap")


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def admitted(host, league):
    """Admit one bot, and return why it is absent and what it printed."""

    def admitted(bot, **keys):
        loaded = load_league(league({"a": bot}, **{"sandbox": "required"} | keys), host)
        output = bytearray()
        with admit_bots(loaded, loaded.bots, lambda _, data: output.extend(data)) as [prepared]:
            return prepared.readiness.absence, output.decode()

    return admitted


def sightings(log):
    return [json.loads(line[4:]) for line in log.splitlines() if line.startswith("saw ")]


@pytest.mark.parametrize("toolchain", [None, ".", ".."], ids=["apart", "same", "inside"])
def test_a_bot_and_its_build_see_only_their_own(croupier, write, port, toolchain):
    secrets = [
        "l.toml",
        "l.db",
        "l.db-wal",
        "l.db.lock",
        "l.logs/a.log",
        "l.bots/lock",
        "subs/b.py",
    ]
    paths = ["own.txt", *secrets, *(str(Path("club", name).absolute()) for name in secrets)]
    tool = str(write("club/tool" if toolchain == "." else "tool", "").absolute())
    look = f"{LOOK}\nlook(*{[[*paths, tool], port]!r})\n{PLAY}"
    write("club/spy.py", look), write("club/own.txt", ""), write("club/subs/b.py", PLAY)
    write("club/l.logs/a.log", "")
    text = f"""
        sandbox = "required"
        toolchains = {[toolchain] if toolchain else []}
        meetings = 2
        move_seconds = 20
        bots = "subs/*"
        game = {{ id = "pig" }}
        bot = {{ name = "a", build = "python spy.py", run = "python -m croupier.sdk spy.py" }}
    """
    write("club/l.toml", text)
    environment = os.environ | {"PASSWORD": "hunter2"}
    result = croupier.json("league", "run", "l.toml", cwd="club", env=environment)
    assert [row["faults"] for row in result["games"][0]["standings"]] == [0, 0]
    build, *launches = sightings(Path("club/l.logs/a.log").read_text())
    read = ["own.txt", tool] if toolchain else ["own.txt"]
    expected = {"read": read, "wrote": ["/tmp/x"], "kernel": 0, "network": 0, "password": 0}
    assert build == expected | {"wrote": ["x", "/tmp/x"]}
    assert launches == [expected] * 2


def test_a_bot_cannot_write_to_its_folder_and_is_told_so(admitted, write):
    write("bot.py", "open('notes', 'w')")
    assert "(it may write only to its temporary folder)" in admitted("bot.py")[0]


def test_a_bot_file_cannot_ask_to_be_shown_more(admitted, write):
    tool = write("tool.sh", "echo shown").absolute()
    write("ada/bot.toml", f'run = "sh {tool}"')
    assert "shown" not in admitted("ada")[1]
    assert "shown" in admitted({"run": f"sh {tool}", "dir": "ada"})[1]


def test_only_a_build_gets_the_network_and_it_gets_no_password(admitted, write, port, monkeypatch):
    write("home/.npmrc", "registry=https://me:hunter2@x.test/\n//x.test/:_authToken=hunter2")
    write("home/.npm/cache", "")
    monkeypatch.setenv("HOME", str(Path("home").absolute()))
    write("ada/bot.py", f"{LOOK}\nlook([], {port})\n{PLAY}")
    build = """["python bot.py", "sh -c 'cat ~/.npmrc; ls -a ~'"]"""
    write("ada/bot.toml", f'build = {build}\nrun = "python -m croupier.sdk bot.py"')
    absence, output = admitted("ada", build_network=True)
    assert [absence, *(each["network"] for each in sightings(output))] == [None, True, False]
    assert "registry=https://x.test/" in output
    assert "hunter2" not in output
    assert ".npm\n" not in output


@pytest.mark.parametrize("sandbox", ["off", "required"])
@pytest.mark.parametrize(
    ("hog", "told"),
    [
        ("x = b'x' * 200 * 2**20", "was stopped for using more than 128 MB of memory"),
        ("x = bytes(2**30)", "(its memory is limited to 128 MB)"),
        ("any(not os.fork() for _ in range(4)); x = b'x' * 50 * 2**20", "128 MB of memory"),
        ("os.system('for n in $(seq 80); do (setsid sleep 60 &); done')", "than 64 processes"),
        ("open(os.environ['TMPDIR'] + '/x', 'wb').writelines([bytes(2**20)] * 300)", "256 MB"),
    ],
    ids=["memory", "at once", "between them", "processes", "files"],
)
def test_a_bot_that_passes_a_cap_is_told_which(admitted, write, sandbox, hog, told):
    write("ada/hog.py", f"import os, time\n{hog}\ntime.sleep(60)")
    bot = {"run": "python hog.py", "dir": "ada"}
    assert told in admitted(bot, memory_mb=128, sandbox=sandbox)[0]


def test_memory_that_a_child_shares_with_its_parent_counts_once(admitted, write):
    shared = "x = b'x' * 60 * 2**20\nany(not os.fork() for _ in range(3))"
    write("ada/pool.py", f"import os, time\n{shared}\ntime.sleep(1)")
    absence, _ = admitted({"run": "python pool.py", "dir": "ada"}, memory_mb=128)
    assert absence == "exited with code 0 at start"


def test_a_signal_is_named_through_the_sandbox(admitted, write):
    write("ada/die.sh", "kill -SEGV $$")
    assert "was ended by signal 11" in admitted({"run": "sh die.sh", "dir": "ada"})[0]


def test_the_bots_python_is_the_one_that_the_league_names(admitted, write):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "env"], check=True)
    [packages] = Path("env/lib").glob("*/site-packages")
    write(packages / "ours.pth", "\n".join(filter(None, sys.path[1:])))
    write(packages / "only_here.py", PLAY)
    write("bot.py", "import os\nprint(os.environ['OMP_NUM_THREADS'])\nfrom only_here import *")
    assert admitted("bot.py", python="env", threads=3) == (None, "3\n")


@pytest.mark.parametrize("bwrap", [None, "echo no namespaces >&2; exit 1"])
def test_without_a_sandbox_a_league_says_so_once_or_refuses(croupier, league, write, bwrap):
    write("bin/.keep", ""), write("bot.py", PLAY)
    if bwrap:
        write("bin/bwrap", f"#!/bin/sh\n{bwrap}").chmod(0o755)
    options = {"env": os.environ | {"PATH": str(Path("bin").absolute())}}
    bots = {"a": "bot.py", "b": "bot.py"}
    refused = croupier("league", "run", league(bots, sandbox="required"), code=2, **options)
    assert ("no namespaces" if bwrap else "bubblewrap is not installed") in refused.stderr
    assert not Path("league.db").exists()
    warned = croupier("league", "run", league(bots, sandbox="auto"), **options)
    assert warned.stderr.count("no sandbox") == 1
