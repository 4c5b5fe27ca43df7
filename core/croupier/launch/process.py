"""The host's handle on a launched bot's process, which runs under a supervisor."""

import asyncio
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from croupier.bots.confinement import ResourceLimits
from croupier.launch import native
from croupier.launch.redaction import Redactor
from croupier.text import printable

POLL_SECONDS = 0.01
_TAIL_BYTES = 16_000
_CLEANUP_SECONDS = 10

# What language runtimes print when they reach a resource limit or a read-only mount.
_NO_MEMORY = re.compile(r"(?i)MemoryError|out of memory|bad_alloc|allocat\w+ .*(memory|failed)")
_NO_SPACE = re.compile(r"(?i)no space left|ENOSPC")
_READ_ONLY = re.compile(r"(?i)read-only file system")


class ProcessSpec(NamedTuple):
    """A command to run under a supervisor, with its folder, environment and resource limits."""

    command: Sequence[str]
    folder: Path
    environment: Mapping[str, str]
    scratch: Path
    """The process's temporary folder, which is removed when the process ends."""
    limits: ResourceLimits = ResourceLimits()
    folder_counts_as_disk: bool = False
    """Whether the files in `folder` count towards the disk limit, as they do for a build."""
    sandboxed: bool = False
    secrets: Mapping[str, str] = {}
    """The variables whose values must be kept out of its output."""


class SupervisedProcess:
    """A process and its descendants, run by a supervisor.

    Starting and killing are synchronous, so cancelling a task cannot leave either half done. A
    thread drains the output, so a bot never blocks on a full pipe, however busy the host is.
    """

    def __init__(self, spec: ProcessSpec, output: Callable[[bytes], None]) -> None:
        arguments = map(
            str, [*spec.limits, spec.scratch, "." if spec.folder_counts_as_disk else ""]
        )
        self._spec = spec
        self.redactor = Redactor(spec.secrets)
        self._supervisor = native.start_supervisor(
            [*arguments, *spec.command],
            cwd=spec.folder,
            env=spec.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
        )
        self._exit_report = ""
        self._tail = b""
        self._drain = threading.Thread(target=self._read, args=[output], daemon=True)
        self._drain.start()

    @property
    def pid(self) -> int:
        """The supervisor's process id. Every process of the bot descends from it."""
        return self._supervisor.pid

    def is_running(self) -> bool:
        """Return whether the process is still running, which it is until its supervisor exits."""
        return self._supervisor.poll() is None

    async def exits_within(self, seconds: float) -> bool:
        """Wait up to `seconds` for the process to exit by itself, and return whether it did."""
        deadline = time.monotonic() + seconds
        while self.is_running() and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
        return not self.is_running()

    def wait(self, seconds: float) -> bool:
        """Like `exits_within`, but blocking."""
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
        if not self.wait(_CLEANUP_SECONDS):
            self._supervisor.kill()
        self._supervisor.wait()
        with self._supervisor.stderr as report:
            # If gRPC's fork handlers are on, lines of its log may come before the report.
            last_line = report.read().decode(errors="replace").rpartition("\n")[2]
            self._exit_report = last_line or str(self._supervisor.returncode)
        native.remove_tree(str(self._spec.scratch))
        # On macOS, a daemon may survive and hold the pipe open.
        self._drain.join(timeout=1)

    def succeeded(self) -> bool:
        """Return whether the process exited with code 0. Call this only after it has ended."""
        self.kill()
        return self._exit_report == "0"

    def describe_exit(self) -> str:
        """Describe how the process ended, like "exited with code 3". Call this only afterwards."""
        self.kill()
        if not self._exit_report.lstrip("-").isdigit():
            return f"was stopped for using {printable(self._exit_report, 200)}"
        code = int(self._exit_report)
        if self._spec.sandboxed and code - 128 in signal.valid_signals():
            code = 128 - code  # bubblewrap reports signal N as exit code 128 + N.
        hint = self.limit_hint("\n".join(self.last_lines()[-30:])) if code else ""
        if code < 0:
            return f"was ended by signal {-code} ({signal.strsignal(-code)}){hint}"
        # Windows reports a crash as a large code, which its manuals list in hexadecimal.
        return f"exited with code {code if code < 2**31 else f'0x{code:X}'}{hint}"

    def limit_hint(self, error: str) -> str:
        """Return a note to append to a bot's error if a resource limit may be its cause, or ""."""
        limits = self._spec.limits
        if limits.memory_mb and _NO_MEMORY.search(error):
            return f" (its memory is limited to {limits.memory_mb:,} MB)"
        if self._spec.sandboxed and _NO_SPACE.search(error):
            return f" (its temporary folder is limited to {limits.disk_mb:,} MB)"
        if self._spec.sandboxed and _READ_ONLY.search(error):
            return " (it may write only to its temporary folder)"
        return ""

    def last_line(self) -> str:
        """Return the last line that the process printed."""
        return printable("".join(self.last_lines()[-1:]), 240)

    def last_lines(self) -> list[str]:
        """Return the end of what the process printed, without colours or empty lines."""
        text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", self._tail.decode(errors="replace"))
        return [line.strip()[:1000] for line in text.splitlines() if line.strip()]

    def _read(self, output: Callable[[bytes], None]) -> None:
        assert self._supervisor.stdout is not None
        with self._supervisor.stdout as pipe:
            for raw in chain(iter(partial(pipe.read, 2**16), b""), [b""]):
                if data := self.redactor.stream(raw):
                    self._tail = (self._tail + data)[-_TAIL_BYTES:]
                    output(data)
