"""Where launched bots' output goes: to a folder beside the database, or to the terminal."""

import hashlib
import re
import sys
import threading
from pathlib import Path
from typing import Self

from croupier.logs import get_logger
from croupier.text import printable

MAX_LOG_BYTES = 1_000_000


class Tails:
    """Keeps the end of each bot's output, however much it prints."""

    def __init__(self) -> None:
        self._kept: dict[str, bytearray] = {}
        self._lock = threading.Lock()

    def add(self, bot: str, output: bytes) -> None:
        """Keep something that a bot printed."""
        with self._lock:
            kept = self._kept.setdefault(bot, bytearray())
            kept += output
            del kept[:-MAX_LOG_BYTES]

    def take(self) -> dict[str, bytes]:
        """Return what has been kept, by bot, and keep it no longer."""
        with self._lock:
            kept, self._kept = self._kept, {}
        return {bot: bytes(output) for bot, output in kept.items()}


class BotLogs(Tails):
    """A league's folder of logs."""

    def __init__(self, database: Path) -> None:
        super().__init__()
        self.folder = database.parent / f"{database.stem}.logs"

    def save(self) -> None:
        """Write what has been kept. A log is not worth stopping a league for."""
        for bot, output in self.take().items():
            path = self.folder / file_name(bot)
            try:
                self.folder.mkdir(exist_ok=True)
                earlier = path.read_bytes() if path.exists() else b""
                draft = path.with_suffix(".new")  # A full disk must not take what was saved.
                draft.write_bytes((earlier + output)[-MAX_LOG_BYTES:])
                draft.replace(path)
            except OSError as error:
                get_logger().warning("log not saved", bot=bot, error=str(error))


class Echo:
    """Passes on what bots print, line by line under their names."""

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


def file_name(bot: str) -> str:
    """Name a bot's log. Any name that a file system might misread or confuse gets a hash added."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", bot.lower())[:60]
    if safe != bot:
        safe += "." + hashlib.sha256(bot.encode()).hexdigest()[:8]
    return f"{safe}.log"
