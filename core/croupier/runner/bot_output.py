"""Destinations for what launched bots print: a bounded buffer, the terminal, or nowhere."""

import sys
import threading
from typing import Self

from croupier.text import printable

MAX_LOG_BYTES = 1_000_000


class OutputTails:
    """Keeps the last `MAX_LOG_BYTES` of each bot's output. It is safe to share between threads."""

    def __init__(self) -> None:
        self._kept: dict[str, bytearray] = {}
        self._lock = threading.Lock()

    def add(self, bot: str, output: bytes) -> None:
        """Append to a bot's output."""
        with self._lock:
            kept = self._kept.setdefault(bot, bytearray())
            kept += output
            del kept[:-MAX_LOG_BYTES]

    def take(self) -> dict[str, bytes]:
        """Return each bot's output by its name, and empty the buffers."""
        with self._lock:
            kept, self._kept = self._kept, {}
        return {bot: bytes(output) for bot, output in kept.items()}


class OutputEcho:
    """Copies what bots print to standard error, with the bot's name before each line."""

    def __init__(self) -> None:
        self._unfinished: dict[str, bytes] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for bot in [bot for bot, rest in self._unfinished.items() if rest]:
            self.add(bot, b"\n")

    def add(self, bot: str, output: bytes) -> None:
        *lines, rest = (self._unfinished.get(bot, b"") + output).split(b"\n")
        self._unfinished[bot] = rest[:10_000]
        for line in lines:
            text = line.decode(errors="backslashreplace").rstrip().expandtabs()
            print(f"[{bot}] {printable(text, 10_000)}", file=sys.stderr)


_LOG_LINES = 20


class LastLines(OutputTails):
    """Keeps the end of a single bot's output, to show beside a failure."""

    def lines(self) -> list[str]:
        """Return the last few lines, made safe to print, and empty the buffer."""
        lines = b"".join(self.take().values()).decode(errors="backslashreplace").splitlines()
        return [printable(line.expandtabs().rstrip(), 500) for line in lines[-_LOG_LINES:]]


def discard_output(bot: str, output: bytes) -> None:
    """Drop what a launched bot prints."""
