"""macOS is only simulated here, by taking away what it lacks. Windows has `tests/windows`."""

import os
import re
import subprocess
import sys
import tempfile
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
    def pretend(platform, names):
        # Libraries come first, as they would choose their own ways on the real system.
        startup = f"""
            import asyncio, filelock, multiprocessing, numpy, platformdirs, tempfile, uuid
            import os, signal, sys
            for name in {names.split()}:
                for module in (os, signal):
                    vars(module).pop(name, None)
            import croupier.errors
            sys.platform = {platform!r}
            import croupier.system
            sys.platform = "linux"
        """
        folder = write("pretence/sitecustomize.py", startup).parent
        monkeypatch.setenv("PYTHONPATH", str(folder.resolve()))
        write("ada.py", "def choose(turn): return turn.legal[0]")

    return pretend


def test_only_system_and_supervisor_name_what_windows_lacks(root):
    names, modules = ("|".join(each.split()) for each in (POSIX_ONLY, POSIX_MODULES))
    pattern = rf"\b(os|signal|socket)\.({names}|kill|exec\w+)\b|(import|from) ({modules})\b"
    sources = [p for top in ("core", "plugins", "tournament") for p in (root / top).rglob("*.py")]
    naming = {path.name for path in sources if re.search(pattern, path.read_text())}
    # The OpenSpiel plugin may use only the public API, so its trial program sets its own limits.
    assert naming == {"system.py", "supervisor.py", "trial.py"}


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


@pytest.mark.parametrize("name", ["x" * 120, "a%20b é?c#d%"], ids=["long", "like a URI"])
def test_the_sandbox_works_under_any_tmpdir(croupier, league, write, require, name):
    require("bwrap")
    write("ada.py", "def choose(turn): return turn.legal[0]")
    file = league({"a": "random", "ada": "ada.py"}, sandbox="required")
    # Not in pytest's folder, whose path is so long that the socket would be put elsewhere.
    with tempfile.TemporaryDirectory(suffix=name) as folder:
        played = croupier.json("league", "run", file, env=os.environ | {"TMPDIR": folder})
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
