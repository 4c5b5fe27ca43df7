"""A launched bot's process. This is the only code that depends on the operating system."""

import asyncio
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from croupier.text import printable

# Standard input is a pipe from the host, which never writes to it. However the host dies, the pipe
# closes, and a watcher in the bot's process group kills the whole group. The bot's command arrives
# as arguments, so the shell never reads it as code.
_WITH_WATCHER = """
exec 3<&0 </dev/null
{ read _ <&3; kill -KILL 0; } >/dev/null 2>&1 &
exec "$@" 3<&-
"""
POLL_SECONDS = 0.01
_TAIL_BYTES = 16_000


class Process:
    """A process and its descendants.

    Starting and killing never await, so no cancellation can leave either half done. A thread drains
    the output, so a bot never blocks on it, however busy the host is.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        output: Callable[[bytes], None],
    ) -> None:
        """Run a command in a folder, with these variables added to the host's."""
        wrapper = ["/bin/sh", "-c", _WITH_WATCHER, "bot"] if os.name == "posix" else []
        self._popen = subprocess.Popen(
            [*wrapper, *command],
            cwd=folder,
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            bufsize=0,
        )
        self._tail = b""
        self._drain = threading.Thread(target=self._read, args=[output], daemon=True)
        self._drain.start()

    def is_running(self) -> bool:
        """Tell whether the process itself is still there."""
        return self._popen.poll() is None

    async def exits_within(self, seconds: float) -> bool:
        """Wait a while for the process to end by itself."""
        deadline = time.monotonic() + seconds
        while self.is_running() and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
        return not self.is_running()

    def wait(self, seconds: float) -> bool:
        """Like `exits_within`, for a caller with nothing else to do."""
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(seconds)
        return not self.is_running()

    @property
    def failed(self) -> bool:
        """Whether it ended with anything but success."""
        return bool(self._popen.returncode)

    def kill(self) -> None:
        """End the process and its descendants, and read the last of their output."""
        assert self._popen.stdin is not None
        if self._popen.stdin.closed:
            return
        with suppress(ProcessLookupError, PermissionError):
            if os.name == "posix":
                os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.kill()
        self._popen.stdin.close()
        self._popen.wait()
        self._drain.join(timeout=1)  # A descendant that left the group may hold the pipe open.

    def ending(self) -> str:
        """Say how the process ended."""
        code = self._popen.returncode
        if code < 0:
            return f"was ended by signal {-code} ({signal.strsignal(-code)})"
        return f"exited with code {code}"

    def last_words(self) -> str:
        """Return the last line that the process printed."""
        return printable("".join(self.last_lines()[-1:]), 240)

    def last_lines(self) -> list[str]:
        """Return the end of what the process printed, without colours or empty lines."""
        text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", self._tail.decode(errors="replace"))
        return [line.strip() for line in text.splitlines() if line.strip()]

    def _read(self, output: Callable[[bytes], None]) -> None:
        assert self._popen.stdout is not None
        with self._popen.stdout as pipe:
            while data := pipe.read(2**16):
                self._tail = (self._tail + data)[-_TAIL_BYTES:]
                output(data)
