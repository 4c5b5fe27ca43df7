"""A launched bot's process. This is the only code that depends on the operating system."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from croupier.text import printable

# Standard input is a pipe from the host, which never writes to it. However the host dies, the pipe
# closes, and a watcher in the bot's process group kills the whole group. The bot's command arrives
# as arguments, so the shell never reads it as code.
_WITH_WATCHER = """
exec 3<&0 </dev/null
{ read _ <&3; kill -KILL 0; } >/dev/null 2>&1 &
exec "$@" 3<&-
"""


class Process(asyncio.SubprocessProtocol):
    """A process and its descendants, with their output drained so that they never block on it."""

    _transport: asyncio.SubprocessTransport

    def __init__(self, output: Callable[[bytes], None]) -> None:
        self.exited: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._output = output
        self._tail = b""

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        output: Callable[[bytes], None],
    ) -> Self:
        """Run a command in a folder, with these variables added to the host's."""
        process = cls(output)
        wrapper = ["/bin/sh", "-c", _WITH_WATCHER, "bot"] if os.name == "posix" else []
        process._transport, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: process,
            *wrapper,
            *command,
            cwd=folder,
            env={**os.environ, **environment},
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        return process

    def is_running(self) -> bool:
        """Ask the system itself, because a busy event loop may not have heard of an exit yet."""
        if self.exited.done() or not hasattr(os, "waitid"):
            return not self.exited.done()
        try:
            without_reaping = os.WEXITED | os.WNOHANG | os.WNOWAIT
            return os.waitid(os.P_PID, self._transport.get_pid(), without_reaping) is None
        except ChildProcessError:
            return False

    async def exits_within(self, seconds: float) -> bool:
        """Wait a while for the process to end by itself."""
        await asyncio.wait([self.exited], timeout=seconds)
        return self.exited.done()

    async def kill(self) -> None:
        """End the process and its descendants."""
        with suppress(ProcessLookupError, PermissionError):
            if os.name == "posix":
                os.killpg(self._transport.get_pid(), signal.SIGKILL)
            else:
                self._transport.kill()
        try:
            await self.exits_within(5)
        finally:
            self._transport.close()

    def ending(self) -> str:
        """Say how the process ended."""
        code = self._transport.get_returncode() or 0
        if code < 0:
            return f"was ended by signal {-code} ({signal.strsignal(-code)})"
        return f"exited with code {code}"

    def last_words(self) -> str:
        """Return the last line that the process printed."""
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return printable(lines[-1].strip(), 240) if lines else ""

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._tail = (self._tail + data)[-2000:]
        self._output(data)

    def process_exited(self) -> None:
        self.exited.set_result(None)
