"""The sandbox, which is bubblewrap's: an empty machine that is shown only what a bot needs."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from croupier.bots.confinement import Confinement
from croupier.launch.environment import network_files
from croupier.launch.supervisor import MB, THREADS_A_PROCESS
from croupier.launch.toolchains import find_python, usual_toolchains
from croupier.system import IS_LINUX, linux_release
from croupier.text import printable

# Where things are, as seen from inside.
FOLDER, SCRATCH, SOCKET = "/bot", "/tmp", "/run/croupier.sock"

_MOST_LINKS = 40


@cache
def why_no_sandbox() -> str | None:
    """Try the sandbox, and say why it does not work here, if it does not."""
    if not IS_LINUX:
        return "bubblewrap and the caps on memory and processes need Linux"
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    trial = [*_isolation(), *_mounts(usual_toolchains(), frozenset()), "/bin/sh", "-c", ":"]
    done = subprocess.run(trial, env={}, capture_output=True, check=False)
    said = printable(done.stderr.decode(errors="replace").strip(), 200)
    return f"bubblewrap does not work here ({said})" if done.returncode else None


def for_playing(confinement: Confinement, folder: Path, socket: Path) -> list[str]:
    """Return the words that go before a bot's command."""
    limits = confinement.limits(building=False)
    size = ["--size", str(limits.disk_mb * MB)] if _offers("--size") else []
    return [
        *_isolation(),
        *(*size, "--tmpfs", SCRATCH, *size, "--tmpfs", "/dev/shm"),
        *_toolchains(confinement, network=False),
        *("--ro-bind", str(folder), FOLDER, "--ro-bind", str(socket), SOCKET),
        *_sealed(limits.processes),
    ]


def for_building(confinement: Confinement, folder: Path, scratch: Path) -> list[str]:
    """Return the words that go before a build command. Its caches are too large for memory."""
    return [
        *_isolation(),
        *(["--share-net"] if confinement.build_network else []),
        *("--bind", str(scratch), SCRATCH, "--bind", str(scratch), "/dev/shm"),
        *_toolchains(confinement, network=confinement.build_network),
        *("--bind", str(folder), FOLDER),
        *_sealed(confinement.limits(building=True).processes),
    ]


def _isolation() -> list[str]:
    nested = ["--unshare-user", "--disable-userns"] if _offers("--disable-userns") else []
    return [
        *(str(shutil.which("bwrap")), "--unshare-all", *nested, "--cap-drop", "ALL"),
        *("--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"),
    ]


def _sealed(processes: int) -> list[str]:
    # Root needs no capability to change the kernel's settings in a writable /proc.
    words = [word for folder in ("/proc", "/dev", "/") for word in ("--remount-ro", folder)]
    words += ["--chdir", FOLDER, "--"]
    # Behind the warden's cap, the kernel's. Before Linux 5.14 it counts all of the user's
    # processes and not the sandbox's alone, and it never binds root.
    if linux_release() >= [5, 14] and (prlimit := shutil.which("prlimit", path=os.defpath)):
        words += [prlimit, f"--nproc={2 * processes * THREADS_A_PROCESS}", "--"]
    return words


@cache
def _offers(option: str) -> bool:
    usage = subprocess.run(["bwrap", "--help"], capture_output=True, check=False).stdout
    return option.encode() in usage.split()


@lru_cache(maxsize=64)
def _toolchains(confinement: Confinement, *, network: bool) -> list[str]:
    wanted = [*usual_toolchains(), *find_python(confinement.python).paths, *confinement.toolchains]
    return _mounts(wanted + (network_files() if network else []), confinement.hidden)


def _mounts(wanted: Iterable[Path], hidden: frozenset[Path]) -> list[str]:
    """Show each path where it is on the host, with the links that lead to it."""
    wanted = [path for path in wanted if os.path.exists(path)]
    holders = {folder for path in hidden for folder in path.parents}
    links = {link for path in wanted for link in _links_on_the_way(path)}
    whole: set[Path] = set()

    def show(path: Path) -> None:
        if path.is_symlink():
            links.add(path)
        elif path not in holders:
            whole.add(path)
        else:
            # Showing the rest one by one also hides a file that is made later, as a mask cannot.
            for child in set(path.iterdir()) - hidden:
                show(child)

    for path in {path.resolve() for path in wanted} - {Path("/"), Path(SCRATCH)}:
        show(path)
    words = []
    for path in sorted(whole | links):
        if whole.isdisjoint(path.parents):
            how = ("--symlink", path.readlink()) if path in links else ("--ro-bind-try", path)
            words += [*map(str, how), str(path)]
    return words


def _links_on_the_way(path: Path) -> Iterator[Path]:
    for _ in range(_MOST_LINKS):
        link = next((each for each in [*reversed(path.parents), path] if each.is_symlink()), None)
        if link is None:
            return
        yield link.parent.resolve() / link.name
        path = link.parent / link.readlink() / path.relative_to(link)
