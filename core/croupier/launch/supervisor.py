"""The parent process of a launched bot. It enforces resource limits, and cleans up afterwards.

    supervisor.py MEMORY PROCESSES DISK SCRATCH WATCHED COMMAND...

MEMORY and DISK are in MB, and PROCESSES is a count. If MEMORY is 0, no limit is enforced. DISK
covers the folders SCRATCH and WATCHED, and SCRATCH is removed at the end. Standard input is a pipe
that the host never writes to: however the host dies, the pipe closes, and the bot is killed. The
supervisor writes the bot's exit code to standard error, or else the limit that the bot exceeded.

One supervisor runs for each bot, so it imports little, and nothing from Croupier. Without Linux's
/proc it cannot list processes, and can only kill the bot's process group. Windows has a
supervisor of its own, in `windows/`.
"""

# pathlib is avoided, because it takes as long to import as all the other modules together.
# ruff: noqa: PTH106, PTH123, PTH208

import os
import select
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress

MB = 2**20
THREADS_A_PROCESS = 16
POLL_SECONDS = 0.2
# Headroom for the kernel's limit, which counts memory that is not in use, such as thread stacks.
HEADROOM_MB = 512
_PR_SET_CHILD_SUBREAPER = 36


def descendants() -> list[int]:
    """List this process's descendants, by reading the parent of every process in /proc."""
    children: dict[int, list[int]] = {}
    with suppress(FileNotFoundError):
        for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
            children.setdefault(_total([_read_proc(pid, "status")], b"PPid"), []).append(pid)
    found = [os.getpid()]
    for pid in found:
        found += children.pop(pid, ())
    return found[1:]


def descendants_quickly() -> list[int]:
    """List the same from each thread's children, at a cost that other processes do not raise.

    A child is missed if its parent ends meanwhile, so any such change falls back to the slow way.
    """
    found = [os.getpid()]
    with suppress(OSError):
        for pid in found:
            for thread in (threads := os.listdir(f"/proc/{pid}/task")):
                found += map(int, _read_proc(pid, f"task/{thread}/children").split())
            if threads != os.listdir(f"/proc/{pid}/task"):
                return descendants()
        return list(dict.fromkeys(found[1:]))  # A process that is adopted can come twice.
    return descendants()


class DiskMonitor:
    """Checks the space that some folders take. `size` gives a file's from its status."""

    def __init__(
        self, disk_mb: int, folders: list[str], size: Callable[[os.stat_result], int]
    ) -> None:
        self._disk_mb = disk_mb
        self._folders = folders
        self._size = size
        self._next_scan = 0.0

    def exceeded_limit(self) -> str | None:
        """Describe the limit if it has been exceeded, and otherwise return None."""
        if (began := time.monotonic()) > self._next_scan:
            if self._usage() > self._disk_mb * MB:
                return f"more than {self._disk_mb:,} MB of files"
            # Spend at most a twentieth of the time on scanning folders.
            self._next_scan = began + 20 * (time.monotonic() - began)
        return None

    def _usage(self) -> int:
        total, folders = 0, list(self._folders)
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    total += max(self._size(entry.stat(follow_symlinks=False)), 4096)
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        return total


class UsageMonitor:
    """Checks the combined memory, processes, threads and files of a bot and its descendants."""

    def __init__(self, memory_mb: int, processes: int, disk: DiskMonitor) -> None:
        self._memory_mb = memory_mb
        self._processes = processes
        self._disk = disk
        lists_children = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
        self._descendants = descendants_quickly if lists_children else descendants

    def exceeded_limit(self) -> str | None:
        """Describe a limit that has been exceeded, or return None if there is none."""
        pids = self._descendants()
        if len(pids) > self._processes:
            return f"more than {self._processes} processes"
        statuses = [_read_proc(pid, "status") for pid in pids]
        if _total(statuses, b"Threads") > (threads := self._processes * THREADS_A_PROCESS):
            return f"more than {threads:,} threads"
        if _total(statuses, b"RssAnon", b"RssShmem", b"VmSwap") > self._memory_mb * 1024:
            # RSS counts shared pages once for each process. Confirm with PSS, which is slower to
            # read but divides them among the processes.
            rollups = [_read_proc(pid, "smaps_rollup") for pid in pids]
            pss = _total(rollups, b"Pss_Anon", b"Pss_Shmem", b"SwapPss")
            if not all(b"Pss_Anon" in each for each in rollups) or pss > self._memory_mb * 1024:
                return f"more than {self._memory_mb:,} MB of memory"
        return self._disk.exceeded_limit()


def main() -> None:
    """Run the command until it exits, it exceeds a limit, or the supervisor is told to stop."""
    memory_mb, processes, disk_mb = map(int, sys.argv[1:4])
    scratch, watched, *command = sys.argv[4:]
    _adopt_orphans()
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for each in (signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: None)
    disk = DiskMonitor(disk_mb, [scratch, watched], lambda status: status.st_blocks * 512)
    monitor = UsageMonitor(memory_mb, processes, disk) if memory_mb else None
    bot = _start(command, memory_mb)
    try:
        report = _watch(bot, monitor, signals)
    finally:
        _kill_descendants(bot)
        remove_tree(scratch)
    with suppress(BrokenPipeError):
        os.write(2, str(report).encode())


def remove_tree(folder: str) -> None:
    """Remove a folder that a bot has written to, whatever its depth and its permissions."""
    try:
        os.rmdir(folder)
    except FileNotFoundError:
        pass
    except OSError:
        script = 'exec 2>/dev/null; rm -rf -- "$0" || { chmod -R u+rwx -- "$0"; rm -rf -- "$0"; }'
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", script, folder], {"PATH": os.defpath}), 0)


def _adopt_orphans() -> None:
    """Become a child subreaper, so that an orphan, such as a daemon, remains our descendant."""
    if sys.platform == "linux":
        with suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _start(command: list[str], memory_mb: int) -> int:
    import resource  # Imported here, because Windows imports this module too.

    if pid := os.fork():
        with suppress(OSError):  # Parent and child both do this, as either may run first.
            os.setpgid(pid, pid)
        return pid
    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(1, 2)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        if memory_mb:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            # RLIMIT_AS would stop Node and the JVM from starting. ValueError means that a lower
            # hard limit is already in force.
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_DATA, ((memory_mb + HEADROOM_MB) * MB,) * 2)
        os.execvp(command[0], command)
    except OSError as error:
        os.write(1, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
    finally:
        os._exit(127)


def _watch(bot: int, monitor: UsageMonitor | None, signals: int) -> int | str:
    while True:
        ready, _, _ = select.select([0, signals], [], [], POLL_SECONDS if monitor else None)
        pid, status = os.waitpid(-1, os.WNOHANG)
        while pid not in (0, bot):
            pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == bot:
            return os.waitstatus_to_exitcode(status)
        if 0 in ready or (ready and set(os.read(signals, 4096)) != {signal.SIGCHLD}):
            return -signal.SIGKILL.value
        if monitor and (exceeded := monitor.exceeded_limit()):
            return exceeded


def _kill_descendants(bot: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(bot, signal.SIGKILL)
    with suppress(ChildProcessError):  # Raised once no child, and so no descendant, is left.
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for pid in descendants():
                    with suppress(ProcessLookupError, PermissionError):
                        os.kill(pid, signal.SIGKILL)
                time.sleep(0.001)


def _read_proc(pid: int, file: str) -> bytes:
    """Read one of a process's files in /proc. It is empty if the process has gone."""
    try:
        with open(f"/proc/{pid}/{file}", "rb", buffering=0) as opened:
            return opened.readall()
    except OSError:
        return b""


def _total(files: list[bytes], *keys: bytes) -> int:
    """Add up the values of some keys, in files that have lines like `RssAnon: 120 kB`."""
    rests = (file.partition(b"\n%b:" % key)[2] for file in files for key in keys)
    return sum(int(rest.split(maxsplit=1)[0]) for rest in rests if rest)


if __name__ == "__main__":
    main()
