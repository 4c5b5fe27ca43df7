"""The folder beside a league's database that keeps what each bot printed."""

import hashlib
import re
from pathlib import Path

from croupier.console.logs import get_logger
from croupier.runner.bot_output import MAX_LOG_BYTES, OutputTails
from croupier_tournament.store.paths import logs_folder


class BotLogs(OutputTails):
    """Collects the bots' output in memory, and saves it in a league's folder of logs."""

    def __init__(self, database: Path) -> None:
        super().__init__()
        self.folder = logs_folder(database)

    def save(self) -> None:
        """Append the collected output to each bot's log, which keeps its last `MAX_LOG_BYTES`.

        A failure to write is only a warning, because a log is not worth stopping a league for.
        """
        for bot, output in self.take().items():
            path = self.folder / log_file_name(bot)
            try:
                self.folder.mkdir(exist_ok=True)
                earlier = path.read_bytes() if path.exists() else b""
                # Write a new file and rename it, so that a full disk cannot destroy the old log.
                draft = path.with_suffix(".new")
                draft.write_bytes((earlier + output)[-MAX_LOG_BYTES:])
                draft.replace(path)
            except OSError as error:
                get_logger().warning("log not saved", bot=bot, error=str(error))


def log_file_name(bot: str) -> str:
    """Return the file name of a bot's log.

    If the bot's name has to be altered to suit every file system, a hash of it is added, so that
    two bots never share a log.
    """
    safe = re.sub(r"[^a-z0-9_-]+", "_", bot.lower())[:60]
    if safe != bot:
        safe += "." + hashlib.sha256(bot.encode()).hexdigest()[:8]
    return f"{safe}.log"
