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


class ProcessTree:
    """Tracks this process's descendants through /proc."""

    def __init__(self) -> None:
        self._in_tree = {0: False, os.getpid(): True}

    def members(self) -> list[int]:
        """Return the descendants' pids, reading only the processes that are new since last time."""
        with suppress(FileNotFoundError):
            alive = {0, *(int(name) for name in os.listdir("/proc") if name.isdigit())}
            self._in_tree = {pid: in_tree for pid, in_tree in self._in_tree.items() if pid in alive}
            parents = {
                pid: _read_proc(pid).get(b"PPid", -1) for pid in alive - self._in_tree.keys()
            }
            while resolved := [pid for pid, parent in parents.items() if parent in self._in_tree]:
                for pid in resolved:
                    self._in_tree[pid] = self._in_tree[parents.pop(pid)]
        return [pid for pid, in_tree in self._in_tree.items() if in_tree and pid != os.getpid()]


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
        self._tree = ProcessTree()

    def exceeded_limit(self) -> str | None:
        """Describe a limit that has been exceeded, or return None if there is none."""
        pids = self._tree.members()
        if len(pids) > self._processes:
            return f"more than {self._processes} processes"
        statuses = [_read_proc(pid) for pid in pids]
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
                for pid in ProcessTree().members():
                    with suppress(ProcessLookupError, PermissionError):
                        os.kill(pid, signal.SIGKILL)
                time.sleep(0.001)


def _read_proc(pid: int, file: str = "status") -> dict[bytes, int]:
    """Parse the numeric lines of a /proc file, like `RssAnon: 120 kB`. Empty if the pid is gone."""
    try:
        with open(f"/proc/{pid}/{file}", "rb") as lines:
            rows = [line.split() for line in lines]
    except OSError:
        return {}
    return {row[0][:-1]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}


def _total(statuses: list[dict[bytes, int]], *keys: bytes) -> int:
    return sum(each.get(key, 0) for each in statuses for key in keys)


if __name__ == "__main__":
    main()
