"""A launched bot's process, as the host sees it through its warden."""

import asyncio
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from croupier.bots.confinement import ResourceLimits
from croupier.launch import supervisor
from croupier.text import printable

POLL_SECONDS = 0.01
_TAIL_BYTES = 16_000
_CLEAR_UP_SECONDS = 10

# What runtimes say when the kernel refuses them something.
_NO_MEMORY = re.compile(r"(?i)MemoryError|out of memory|bad_alloc|allocat\w+ .*(memory|failed)")
_NO_SPACE = re.compile(r"(?i)no space left|ENOSPC")
_READ_ONLY = re.compile(r"(?i)read-only file system")


class ProcessSpec(NamedTuple):
    """A command that is ready to run."""

    command: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    scratch: Path
    """A folder of its own, which is removed when it ends."""
    limits: ResourceLimits = ResourceLimits()
    fills_folder: bool = False
    """Whether what is in `folder` counts towards the cap on disk."""
    sandboxed: bool = False


class SupervisedProcess:
    """A process and its descendants.

    Starting and killing never await, so no cancellation can leave either half done. A thread drains
    the output, so a bot never blocks on it, however busy the host is.
    """

    def __init__(self, job: ProcessSpec, output: Callable[[bytes], None]) -> None:
        orders = map(str, [*job.limits, job.scratch, "." if job.fills_folder else ""])
        self._job = job
        self._supervisor = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, *orders, *job.command],
            cwd=job.folder,
            env=job.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            bufsize=0,
        )
        self._report = ""
        self._tail = b""
        self._drain = threading.Thread(target=self._read, args=[output], daemon=True)
        self._drain.start()

    def is_running(self) -> bool:
        """Tell whether the process itself is still there."""
        return self._supervisor.poll() is None

    async def exits_within(self, seconds: float) -> bool:
        """Wait a while for the process to end by itself."""
        deadline = time.monotonic() + seconds
        while self.is_running() and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
        return not self.is_running()

    def wait(self, seconds: float) -> bool:
        """Like `exits_within`, for a caller with nothing else to do."""
        with suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(seconds)
        return not self.is_running()

    def kill(self) -> None:
        """End the process and its descendants, and read the last of their output."""
        assert self._supervisor.stdin is not None
        assert self._supervisor.stderr is not None
        if self._supervisor.stdin.closed:
            return
        self._supervisor.stdin.close()
        if not self.wait(_CLEAR_UP_SECONDS):
            self._supervisor.kill()
        self._supervisor.wait()
        with self._supervisor.stderr as report:
            self._report = report.read().decode(errors="replace") or str(
                self._supervisor.returncode
            )
        supervisor.remove_tree(str(self._job.scratch))
        self._drain.join(timeout=1)  # Beyond Linux, a daemon may be left holding the pipe open.

    def succeeded(self) -> bool:
        """Tell whether the process, which has ended, did so with code 0."""
        self.kill()
        return self._report == "0"

    def ending(self) -> str:
        """Say how the process, which has ended, did so."""
        self.kill()
        if not self._report.lstrip("-").isdigit():
            return f"was stopped for using {printable(self._report, 200)}"
        code = int(self._report)
        if self._job.sandboxed and code - 128 in signal.valid_signals():
            code = 128 - code  # That is how bubblewrap passes a signal on.
        cap = self.cap_behind("\n".join(self.last_lines()[-30:])) if code else ""
        if code < 0:
            return f"was ended by signal {-code} ({signal.strsignal(-code)}){cap}"
        return f"exited with code {code}{cap}"

    def cap_behind(self, complaint: str) -> str:
        """Return words to add to the bot's own complaint, if that is about one of its limits."""
        limits = self._job.limits
        if limits.memory_mb and _NO_MEMORY.search(complaint):
            return f" (its memory is capped at {limits.memory_mb:,} MB)"
        if self._job.sandboxed and _NO_SPACE.search(complaint):
            return f" (its temporary folder is capped at {limits.disk_mb:,} MB)"
        if self._job.sandboxed and _READ_ONLY.search(complaint):
            return " (it may write only to its temporary folder)"
        return ""

    def last_words(self) -> str:
        """Return the last line that the process printed."""
        return printable("".join(self.last_lines()[-1:]), 240)

    def last_lines(self) -> list[str]:
        """Return the end of what the process printed, without colours or empty lines."""
        text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", self._tail.decode(errors="replace"))
        return [line.strip()[:1000] for line in text.splitlines() if line.strip()]

    def _read(self, output: Callable[[bytes], None]) -> None:
        assert self._supervisor.stdout is not None
        with self._supervisor.stdout as pipe:
            while data := pipe.read(2**16):
                self._tail = (self._tail + data)[-_TAIL_BYTES:]
                output(data)
