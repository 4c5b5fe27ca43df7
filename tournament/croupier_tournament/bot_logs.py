"""What launched bots print, kept in a folder beside the database."""

import hashlib
import re
import threading
from pathlib import Path

from croupier.logs import get_logger

MAX_LOG_BYTES = 1_000_000


class BotLogs:
    """Keeps the end of each bot's output, however much it prints."""

    def __init__(self, database: Path) -> None:
        self.folder = database.parent / f"{database.stem}.logs"
        self._unsaved: dict[str, bytearray] = {}
        self._lock = threading.Lock()

    def add(self, bot: str, output: bytes) -> None:
        """Take something that a bot printed."""
        with self._lock:
            kept = self._unsaved.setdefault(bot, bytearray())
            kept += output
            del kept[:-MAX_LOG_BYTES]

    def save(self) -> None:
        """Write what has been taken. A log is not worth stopping a league for."""
        with self._lock:
            unsaved, self._unsaved = self._unsaved, {}
        for bot, output in unsaved.items():
            path = self.folder / file_name(bot)
            try:
                self.folder.mkdir(exist_ok=True)
                earlier = path.read_bytes() if path.exists() else b""
                path.write_bytes((earlier + output)[-MAX_LOG_BYTES:])
            except OSError as error:
                get_logger().warning("log not saved", bot=bot, error=str(error))


def file_name(bot: str) -> str:
    """Name a bot's log. Any name that a file system might misread or confuse gets a hash added."""
    safe = re.sub(r"[^a-z0-9_-]+", "_", bot.lower())[:60]
    if safe != bot:
        safe += "." + hashlib.sha256(bot.encode()).hexdigest()[:8]
    return f"{safe}.log"
