"""What differs between operating systems. Only this and the warden call what Windows lacks."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from croupier.errors import InputError

IS_LINUX = sys.platform == "linux"
IS_POSIX = hasattr(os, "fork")

_NETWORK_DISKS = re.compile(
    r"nfs4?|cifs|smb3|afs|ceph|lustre|gpfs|beegfs|fuse\.(sshfs|glusterfs|rclone|gvfsd-fuse)"
)


def usable_cores() -> int:
    """Count the cores that this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def linux_release() -> list[int]:
    """Return the kernel's major and minor version. It must be Linux."""
    return [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]]


def check_can_launch() -> None:
    """Refuse to go on where no warden can run."""
    if not IS_POSIX:
        raise InputError(
            "building or launching a bot needs Linux or macOS; use WSL,"
            " or `croupier connect` to a `croupier serve`, or in a league `trusted = true`"
        )


@contextmanager
def sandbox_socket() -> Iterator[Path | None]:
    """Yield a private path for a Unix socket, where there can be a sandbox to need one."""
    if not IS_LINUX:
        yield None
        return
    # A socket's path must fit in 108 bytes, and TMPDIR may not.
    is_short = len(os.fsencode(tempfile.gettempdir())) < 70
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=None if is_short else "/tmp") as made:
        yield Path(made, "socket")


def exec_command(command: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """Give this process's terminal and exit code to a command."""
    if IS_POSIX:
        os.execvpe(command[0], list(command), environment)
    # On Windows, exec would hand the prompt back at once, and split words at their spaces.
    sys.exit(subprocess.call(command, env=environment))


def die_by_signal(number: int) -> None:
    """End this process as a child was ended, which never happens on Windows."""
    with suppress(OSError):  # SIGKILL has no handler to reset.
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def network_disk(path: Path) -> str | None:
    """Name the kind of network disk that holds a path, as far as this system tells."""
    path = path.resolve()
    if path.drive.startswith("\\\\"):
        return "a Windows share"
    if not IS_LINUX:
        return None
    import psutil  # It is slow to import, and a bot's process imports this module too.

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return None
    # Of two mounts in one place, the later hides the earlier.
    kinds = {Path(mount.mountpoint): mount.fstype for mount in mounts}
    kind = next((kinds[each] for each in (path, *path.parents) if each in kinds), "")
    return kind if _NETWORK_DISKS.fullmatch(kind) else None
