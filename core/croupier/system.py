"""The code that differs between operating systems.

Only this module and the supervisor call functions that Windows lacks. What differs in launching a
bot is behind `launch/native.py`.
"""

import os
import re
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

IS_LINUX = sys.platform == "linux"
IS_POSIX = os.name == "posix"

_PR_SET_PDEATHSIG = 1
_NETWORK_DISKS = re.compile(
    r"nfs4?|cifs|smb3|afs|ceph|lustre|gpfs|beegfs|fuse\.(sshfs|glusterfs|rclone|gvfsd-fuse)"
)


def usable_cores() -> int:
    """Count the cores that this process may run on."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def most_open_files() -> int:
    """Return how many files this process may have open. Windows has no such limit on handles."""
    return os.sysconf("SC_OPEN_MAX") if IS_POSIX else sys.maxsize


def linux_release() -> list[int]:
    """Return the kernel's major and minor version. Call this only on Linux."""
    return [int(number) for number in re.findall(r"\d+", os.uname().release)[:2]]


def process_cpu_seconds(pid: int) -> float:
    """Return the CPU time of a process's threads, past and present. Call this only on Linux."""
    return time.clock_gettime(~pid << 3 | 2)  # The id that clock_getcpuclockid(3) would give.


def clock_ticks_to_seconds(ticks: int) -> float:
    """Convert from the unit of the times in /proc/PID/stat. Call this only on Linux."""
    return ticks / os.sysconf("SC_CLK_TCK")


@contextmanager
def sandbox_socket() -> Iterator[Path | None]:
    """Yield a private path for the Unix socket through which sandboxed bots connect.

    Only Linux has a sandbox, so on other systems this yields None.
    """
    if not IS_LINUX:
        yield None
        return
    # A socket's path must fit in 108 bytes, so /tmp is used if TMPDIR is too long.
    is_short = len(os.fsencode(tempfile.gettempdir())) < 70
    with tempfile.TemporaryDirectory(prefix="croupier-", dir=None if is_short else "/tmp") as made:
        yield Path(made, "socket")


def unix_address(socket: Path) -> str:
    """Return the gRPC address of a Unix socket. It is a URI, so `%`, `?` and `#` are escaped."""
    return "unix" + socket.as_uri().removeprefix("file")


def end_with_parent() -> None:
    """Have the kernel terminate this process if its parent is killed. Call this only on Linux."""
    import ctypes  # Imported late, because every bot imports this module.

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)


def die_by_signal(number: int) -> None:
    """Kill this process with the signal that killed its child. Windows never needs this."""
    with suppress(OSError):  # SIGKILL has no handler to reset.
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def network_disk(path: Path) -> str | None:
    """Name the network file system that holds a path. Return None if none is detected."""
    path = path.resolve()
    if path.drive.startswith("\\\\"):
        return "a Windows share"
    if not IS_LINUX:
        return None
    import psutil  # Imported late, because it is slow and every bot imports this module.

    try:
        mounts = psutil.disk_partitions(all=True)
    except OSError:
        return None
    # If two file systems share a mount point, the later one hides the earlier.
    kinds = {Path(mount.mountpoint): mount.fstype for mount in mounts}
    kind = next((kinds[each] for each in (path, *path.parents) if each in kinds), "")
    return kind if _NETWORK_DISKS.fullmatch(kind) else None
