"""The parent of a launched bot. It holds the bot to its caps, and leaves nothing behind.

    warden.py MEMORY PROCESSES DISK SCRATCH WATCHED COMMAND...

The caps are in MB or a count, and 0 is no cap. DISK covers the folders SCRATCH and WATCHED, and
SCRATCH is removed at the end. Standard input is a pipe that the host never writes to: however the
host dies, the pipe closes, and the bot is ended. Standard error gets the bot's exit code, or else
the cap that it passed.

One runs for each bot, so it imports little, and nothing of Croupier's. Without Linux's /proc it
sees no processes, and can only end the bot's process group.
"""

# pathlib takes as long to import as all the rest.
# ruff: noqa: PTH106, PTH123, PTH208

import os
import select
import signal
import sys
import time
from contextlib import suppress

MB = 2**20
THREADS_A_PROCESS = 16
_POLL_SECONDS = 0.2
# The kernel's limit counts what is set aside as well as what is used, such as each thread's stack.
_SET_ASIDE_MB = 512
_PR_SET_CHILD_SUBREAPER = 36


class ProcessTree:
    """This process's descendants."""

    def __init__(self) -> None:
        self._is_ours = {0: False, os.getpid(): True}

    def members(self) -> list[int]:
        """List them, looking only at the processes that are new since last time."""
        with suppress(FileNotFoundError):
            alive = {0, *(int(name) for name in os.listdir("/proc") if name.isdigit())}
            self._is_ours = {pid: ours for pid, ours in self._is_ours.items() if pid in alive}
            parents = {pid: _figures(pid).get(b"PPid", -1) for pid in alive - self._is_ours.keys()}
            while placed := [pid for pid, parent in parents.items() if parent in self._is_ours]:
                for pid in placed:
                    self._is_ours[pid] = self._is_ours[parents.pop(pid)]
        return [pid for pid, ours in self._is_ours.items() if ours and pid != os.getpid()]


class UsageMonitor:
    """What a bot and its descendants may use between them."""

    def __init__(self, memory_mb: int, processes: int, disk_mb: int, folders: list[str]) -> None:
        self._memory_mb = memory_mb
        self._processes = processes
        self._disk_mb = disk_mb
        self._folders = folders
        self._family = ProcessTree()
        self._next_walk = 0.0

    def passed(self) -> str | None:
        """Name a cap that has been passed."""
        pids = self._family.members()
        if len(pids) > self._processes:
            return f"more than {self._processes} processes"
        figures = [_figures(pid) for pid in pids]
        if _total(figures, b"Threads") > (threads := self._processes * THREADS_A_PROCESS):
            return f"more than {threads:,} threads"
        if _total(figures, b"RssAnon", b"RssShmem", b"VmSwap") > self._memory_mb * 1024:
            # That counts twice what a child shares with its parent. This is slower, and does not.
            shares = [_figures(pid, "smaps_rollup") for pid in pids]
            exact = _total(shares, b"Pss_Anon", b"Pss_Shmem", b"SwapPss")
            if not all(b"Pss_Anon" in each for each in shares) or exact > self._memory_mb * 1024:
                return f"more than {self._memory_mb:,} MB of memory"
        if (began := time.monotonic()) > self._next_walk:
            if sum(map(_bytes_in, self._folders)) > self._disk_mb * MB:
                return f"more than {self._disk_mb:,} MB of files"
            self._next_walk = began + 20 * (time.monotonic() - began)
        return None


def main() -> None:
    """Run the command until it exits, passes a cap, or is no longer wanted."""
    memory_mb, processes, disk_mb = map(int, sys.argv[1:4])
    scratch, watched, *command = sys.argv[4:]
    _adopt_orphans()
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for each in (signal.SIGCHLD, signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(each, lambda *_: None)
    caps = UsageMonitor(memory_mb, processes, disk_mb, [scratch, watched]) if memory_mb else None
    bot = _start(command, memory_mb)
    try:
        ending = _watch(bot, caps, signals)
    finally:
        _end_all(bot)
        remove_tree(scratch)
    with suppress(BrokenPipeError):
        os.write(2, str(ending).encode())


def remove_tree(folder: str) -> None:
    """Remove a folder that a bot has written to, however deep or locked."""
    try:
        os.rmdir(folder)
    except FileNotFoundError:
        pass
    except OSError:
        script = 'exec 2>/dev/null; rm -rf -- "$0" || { chmod -R u+rwx -- "$0"; rm -rf -- "$0"; }'
        os.waitpid(os.posix_spawn("/bin/sh", ["sh", "-c", script, folder], {"PATH": os.defpath}), 0)


def _adopt_orphans() -> None:
    """Stay the ancestor of a process whose parent exits, such as a daemon."""
    if sys.platform == "linux":
        with suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _start(command: list[str], memory_mb: int) -> int:
    import resource  # Not above, because the host imports this module on Windows too.

    if pid := os.fork():
        with suppress(OSError):  # Both sides do this, so that it is done whichever runs first.
            os.setpgid(pid, pid)
        return pid
    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(1, 2)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        if memory_mb:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            # RLIMIT_AS would stop Node and the JVM from starting. A lower limit may be in force.
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_DATA, ((memory_mb + _SET_ASIDE_MB) * MB,) * 2)
        os.execvp(command[0], command)
    except OSError as error:
        os.write(1, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
    finally:
        os._exit(127)


def _watch(bot: int, caps: UsageMonitor | None, signals: int) -> int | str:
    while True:
        ready, _, _ = select.select([0, signals], [], [], _POLL_SECONDS if caps else None)
        pid, status = os.waitpid(-1, os.WNOHANG)
        while pid not in (0, bot):
            pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == bot:
            return os.waitstatus_to_exitcode(status)
        if 0 in ready or (ready and set(os.read(signals, 4096)) != {signal.SIGCHLD}):
            return -signal.SIGKILL.value
        if caps and (passed := caps.passed()):
            return passed


def _end_all(bot: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(bot, signal.SIGKILL)
    with suppress(ChildProcessError):  # No child is left, and so no descendant.
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for pid in ProcessTree().members():
                    with suppress(ProcessLookupError, PermissionError):
                        os.kill(pid, signal.SIGKILL)
                time.sleep(0.001)


def _figures(pid: int, file: str = "status") -> dict[bytes, int]:
    """Read the lines like `RssAnon: 120 kB`. A process that is gone has none."""
    try:
        with open(f"/proc/{pid}/{file}", "rb") as lines:
            rows = [line.split() for line in lines]
    except OSError:
        return {}
    return {row[0][:-1]: int(row[1]) for row in rows if len(row) > 1 and row[1].isdigit()}


def _total(figures: list[dict[bytes, int]], *keys: bytes) -> int:
    return sum(each.get(key, 0) for each in figures for key in keys)


def _bytes_in(folder: str) -> int:
    total, folders = 0, [folder]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                total += max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return total


if __name__ == "__main__":
    main()
