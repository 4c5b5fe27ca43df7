"""The bubblewrap sandbox: new namespaces and an empty root, with only what a bot needs mounted."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from croupier.bots.confinement import Confinement
from croupier.launch.environment import network_files
from croupier.launch.supervisor import MB, THREADS_A_PROCESS
from croupier.launch.toolchains import default_toolchains, find_python
from croupier.system import IS_LINUX, IS_POSIX, linux_release
from croupier.text import printable

# Paths inside the sandbox.
FOLDER, PLUGINS, SCRATCH, SOCKET = "/bot", "/run/plugins", "/tmp", "/run/croupier.sock"

_MAX_SYMLINKS = 40

# What bubblewrap prints when AppArmor denies it a user namespace, or the capabilities inside one.
_DENIED = re.compile(
    r"RTM_NEWADDR: Operation not permitted|(uid map|new namespace failed): Permission denied"
)
_APPARMOR_REMEDY = (
    "on Ubuntu 24.04 and later AppArmor causes this, so allow bubblewrap with"
    " `sudo apt install apparmor-profiles && sudo cp"
    " /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/"
    " && sudo systemctl reload apparmor`"
)


@cache
def why_no_sandbox() -> str | None:
    """Run a trivial command in the sandbox. Return why that failed, or None if it worked."""
    if not IS_POSIX:
        return "bubblewrap needs Linux"
    if not IS_LINUX:
        return "bubblewrap and the limits on memory and processes need Linux"
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed"
    wrapper = [*_namespace_arguments(), *_mounts(default_toolchains(), frozenset())]
    command = [*wrapper, "/bin/sh", "-c", ":"]
    done = subprocess.run(command, env={}, capture_output=True, check=False)
    if done.returncode == 0:
        return None
    stderr = done.stderr.decode(errors="replace").strip()
    why = f"bubblewrap does not work here ({printable(stderr, 200)})"
    return f"{why}; {_APPARMOR_REMEDY}" if _DENIED.search(stderr) else why


def for_playing(
    confinement: Confinement, folder: Path, plugins: Path, socket: Path, *, network: bool
) -> list[str]:
    """Return the bubblewrap arguments that go before a bot's command."""
    limits = confinement.limits(building=False)
    size = ["--size", str(limits.disk_mb * MB)] if _bwrap_supports("--size") else []
    return [
        *_namespace_arguments(),
        *(["--share-net"] if network else []),
        *(*size, "--tmpfs", SCRATCH, *size, "--tmpfs", "/dev/shm"),
        *_toolchain_mounts(confinement, network=network),
        *("--ro-bind-try", str(plugins), PLUGINS),
        *("--ro-bind", str(folder), FOLDER, "--ro-bind", str(socket), SOCKET),
        *_lockdown_arguments(limits.processes),
    ]


def for_building(confinement: Confinement, folder: Path, scratch: Path) -> list[str]:
    """Return the bubblewrap arguments that go before a build command.

    Its temporary folder is on disk and not a tmpfs, because build caches are too large for memory.
    """
    return [
        *_namespace_arguments(),
        *(["--share-net"] if confinement.build_network else []),
        *("--bind", str(scratch), SCRATCH, "--bind", str(scratch), "/dev/shm"),
        *_toolchain_mounts(confinement, network=confinement.build_network),
        *("--bind", str(folder), FOLDER),
        *_lockdown_arguments(confinement.limits(building=True).processes),
    ]


def _namespace_arguments() -> list[str]:
    userns = ["--unshare-user", "--disable-userns"] if _bwrap_supports("--disable-userns") else []
    return [
        *(str(shutil.which("bwrap")), "--unshare-all", *userns, "--cap-drop", "ALL"),
        *("--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"),
    ]


def _lockdown_arguments(processes: int) -> list[str]:
    """Return the last arguments, which make the root read-only and limit the number of threads."""
    # Root needs no capability to change the kernel's settings in a writable /proc.
    arguments = [each for folder in ("/proc", "/dev", "/") for each in ("--remount-ro", folder)]
    arguments += ["--chdir", FOLDER, "--"]
    # RLIMIT_NPROC backs up the supervisor's own limit. Before Linux 5.14 it counts all of the
    # user's processes, and not just the sandbox's. It never applies to root.
    if linux_release() >= [5, 14] and (prlimit := shutil.which("prlimit", path=os.defpath)):
        arguments += [prlimit, f"--nproc={2 * processes * THREADS_A_PROCESS}", "--"]
    return arguments


@cache
def _bwrap_supports(option: str) -> bool:
    usage = subprocess.run(["bwrap", "--help"], capture_output=True, check=False).stdout
    return option.encode() in usage.split()


@lru_cache(maxsize=64)
def _toolchain_mounts(confinement: Confinement, *, network: bool) -> list[str]:
    wanted = [
        *default_toolchains(),
        *find_python(confinement.python).paths,
        *confinement.toolchains,
    ]
    return _mounts(wanted + (network_files() if network else []), confinement.hidden)


def _mounts(wanted: Iterable[Path], hidden: frozenset[Path]) -> list[str]:
    """Return the arguments that mount each wanted path read-only, at the same path as on the host.

    The symbolic links that lead to those paths are recreated, and `hidden` paths are left out.
    """
    wanted = [path for path in wanted if os.path.exists(path)]
    ancestors_of_hidden = {folder for path in hidden for folder in path.parents}
    links = {link for path in wanted for link in _symlinks_leading_to(path)}
    binds: set[Path] = set()

    def expose(path: Path) -> None:
        if path.is_symlink():
            links.add(path)
        elif path not in ancestors_of_hidden:
            binds.add(path)
        else:
            # Mount the other children one by one. Unlike masking the hidden path, this also hides a
            # file that is created later.
            for child in set(path.iterdir()) - hidden:
                expose(child)

    for path in {path.resolve() for path in wanted} - {Path("/"), Path(SCRATCH)}:
        expose(path)
    arguments = []
    for path in sorted(binds | links):
        if binds.isdisjoint(path.parents):
            option = ("--symlink", path.readlink()) if path in links else ("--ro-bind-try", path)
            arguments += [*map(str, option), str(path)]
    return arguments


def _symlinks_leading_to(path: Path) -> Iterator[Path]:
    for _ in range(_MAX_SYMLINKS):
        link = next((each for each in [*reversed(path.parents), path] if each.is_symlink()), None)
        if link is None:
            return
        yield link.parent.resolve() / link.name
        path = link.parent / link.readlink() / path.relative_to(link)
