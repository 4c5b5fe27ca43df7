"""Other systems are only simulated here, by taking away what they lack."""

import os
import re
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from croupier import system

POSIX_ONLY = (
    "fork forkpty killpg posix_spawn setpgid setsid getpgid getuid geteuid wait4 uname mkfifo"
    " sched_getaffinity WNOHANG SIGKILL SIGCHLD SIGHUP SIGPIPE SIGALRM AF_UNIX"
)
POSIX_MODULES = "resource fcntl pwd grp termios"
BOTS = {"a": "random", "b": "baseline"}


@pytest.fixture
def croupier(croupier_process):
    """Only a new process can be made to lack things."""
    return croupier_process


@pytest.fixture
def pretend(write, monkeypatch):
    def pretend(platform, names, modules=""):
        # Libraries come first, as they would choose their own ways on the real system.
        startup = f"""
            import asyncio, filelock, multiprocessing, numpy, platformdirs, tempfile, uuid
            import os, signal, sys
            for name in {names.split()}:
                for module in (os, signal):
                    vars(module).pop(name, None)
            sys.modules.update(dict.fromkeys({modules.split()}))
            import croupier.errors
            sys.platform = {platform!r}
            import croupier.system
            sys.platform = "linux"
        """
        folder = write("pretence/sitecustomize.py", startup).parent
        monkeypatch.setenv("PYTHONPATH", str(folder.resolve()))
        write("ada.py", "def choose(turn): return turn.legal[0]")

    return pretend


@pytest.fixture
def windows(pretend):
    pretend("win32", POSIX_ONLY, POSIX_MODULES)


def test_only_system_and_supervisor_name_what_windows_lacks(root):
    names, modules = ("|".join(each.split()) for each in (POSIX_ONLY, POSIX_MODULES))
    pattern = rf"\b(os|signal|socket)\.({names}|kill|exec\w+)\b|(import|from) ({modules})\b"
    sources = [p for top in ("core", "plugins", "tournament") for p in (root / top).rglob("*.py")]
    naming = {path.name for path in sources if re.search(pattern, path.read_text())}
    assert naming == {"system.py", "supervisor.py"}


def test_without_posix_every_module_imports(windows):
    script = """if True:
        import importlib, os, pkgutil
        assert not hasattr(os, "fork")
        for top in map(__import__, ["croupier", "croupier_dice", "croupier_tournament"]):
            for _, name, _ in pkgutil.walk_packages(top.__path__, f"{top.__name__}."):
                if "__main__" not in name and ".bridges." not in name:
                    print(importlib.import_module(name).__name__)
    """
    assert b"croupier.launch.supervisor" in subprocess.check_output([sys.executable, "-c", script])


def test_without_posix_a_league_in_process_is_played_and_reported(windows, croupier, league):
    file = league(BOTS | {"ada": {"use": "ada.py", "trusted": True}})
    assert croupier.json("league", "run", file)["matches"] == 12
    assert "0 failed" in croupier("replay", "verify", "league.db").stdout
    croupier("report", "league.db", "--out", "site")
    assert "12 matches" in Path("site/index.html").read_text("utf-8")


def test_without_posix_launching_is_refused_in_one_line(windows, croupier, league, write):
    write("bob/bot.toml", 'build = "python -V"\nrun = "python -V"')
    for command in (
        ("play", "pig", "ada.py", "random"),
        ("connect", "./bob", "--address", "127.0.0.1:1"),
        ("league", "run", league(BOTS | {"ada": "ada.py"})),
    ):
        assert "needs Linux or macOS; use WSL" in croupier(*command, code=2).stderr.splitlines()[-1]
    assert not list(Path().glob("league.[bd]*"))


def test_without_posix_a_bot_can_dial_a_server(windows, croupier):
    server = croupier.start("serve", "--port", "0")
    address = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
    done = croupier("connect", "ada.py", "--address", address, "--game", "pig", "--matches", "2")
    assert "2 matches" in done.stderr


def test_without_linux_bots_are_launched_with_a_warning(pretend, croupier, league, require):
    pretend("darwin", "sched_getaffinity")
    bots = BOTS | {"ada": "ada.py"}
    assert "need Linux" in croupier.refusal("league", "run", league(bots, sandbox="required"))
    no_proc = [require("bwrap"), "--dev-bind", "/", "/", "--tmpfs", "/proc", sys.executable]
    command = [*no_proc, "-m", "croupier", "league", "run", league(bots, sandbox="auto")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("need Linux") == 1
    assert [match.get("faults") for match in croupier.exported()] == [None] * 12


def test_the_sandbox_works_under_a_long_tmpdir(croupier, league, write, require, tmp_path):
    require("bwrap")
    (long := tmp_path / ("x" * 120)).mkdir()
    write("ada.py", "def choose(turn): return turn.legal[0]")
    file = league({"a": "random", "ada": "ada.py"}, sandbox="required")
    played = croupier.json("league", "run", file, env=os.environ | {"TMPDIR": str(long)})
    assert (played["matches"], played["absent"]) == (4, [])


def test_a_network_disk_is_known_by_its_nearest_mount(write, monkeypatch):
    mounts = r"""
        /dev/sda1 / ext4 rw 0 0
        auto /school autofs rw 0 0
        files:/home /school nfs4 rw 0 0
        tmpfs /school/scratch tmpfs rw 0 0
        //files/staff /staff\040room cifs rw 0 0
    """
    write("proc/self/mounts", mounts.removeprefix("\n"))
    monkeypatch.setattr(psutil, "PROCFS_PATH", "proc")
    Path("link").symlink_to("/school/ada")
    paths = ["/school/a.db", "link/a.db", "/staff room/a.db", "/school/scratch/a.db", "/schools"]
    kinds = [system.network_disk(Path(path)) for path in paths]
    assert kinds == ["nfs4", "nfs4", "cifs", None, None]
