"""The supervisor for Windows. It has the arguments, input and report of `launch/supervisor.py`.

The bot runs in a job object, so its descendants end with it even if the supervisor is killed.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from croupier.launch.supervisor import HEADROOM_MB, MB, POLL_SECONDS, DiskMonitor
from croupier.launch.windows.job import Job
from croupier.launch.windows.launching import remove_tree

_CANNOT_RUN = 127


class UsageMonitor:
    """Checks the combined memory, processes and files of a job."""

    def __init__(self, job: Job, memory_mb: int, processes: int, disk: DiskMonitor) -> None:
        self._job = job
        self._memory_mb = memory_mb
        self._processes = processes
        self._disk = disk

    def exceeded_limit(self) -> str | None:
        """Describe a limit that has been exceeded, or return None if there is none."""
        pids = self._job.members()
        if len(pids) > self._processes:
            return f"more than {self._processes} processes"
        if sum(map(_committed_bytes, pids)) > self._memory_mb * MB:
            return f"more than {self._memory_mb:,} MB of memory"
        return self._disk.exceeded_limit()


def main() -> None:
    """Run the command until it exits, it exceeds a limit, or the supervisor is told to stop."""
    memory_mb, processes, disk_mb = map(int, sys.argv[1:4])
    scratch, watched, *command = sys.argv[4:]
    # The monitor can name the limit that was exceeded. The job's own stops a sudden leap past it.
    job = Job(memory_mb and (memory_mb + HEADROOM_MB) * MB)
    disk = DiskMonitor(disk_mb, [scratch, watched], lambda status: status.st_size)
    monitor = UsageMonitor(job, memory_mb, processes, disk) if memory_mb else None
    try:
        report = _run(job, command, monitor)
    finally:
        job.kill()
        remove_tree(scratch)
    with suppress(OSError):
        os.write(2, str(report).encode())
    os._exit(0)  # An ordinary exit could wait for the thread that is reading standard input.


def _run(job: Job, command: list[str], monitor: UsageMonitor | None) -> int | str:
    try:
        bot = job.start(command, stdin=subprocess.DEVNULL, stdout=1, stderr=1)
    except OSError as error:
        os.write(1, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
        return _CANNOT_RUN
    threading.Thread(target=_kill_when_input_closes, args=[job], daemon=True).start()
    while True:
        with suppress(subprocess.TimeoutExpired):
            return bot.wait(POLL_SECONDS if monitor else None)
        if monitor and (exceeded := monitor.exceeded_limit()):
            return exceeded


def _kill_when_input_closes(job: Job) -> None:
    os.read(0, 1)
    job.kill()


def _committed_bytes(pid: int) -> int:
    try:
        return psutil.Process(pid).memory_info().vms
    except psutil.Error:
        return 0
