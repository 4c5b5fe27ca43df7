"""Running a bot's build commands."""

import re
import shlex
from collections.abc import Callable

from croupier.bots.entrant import Launched
from croupier.bots.launch import start
from croupier.text import printable

BUILD_SECONDS = 900.0


def build(bot: Launched, output: Callable[[bytes], None]) -> str | None:
    """Build a bot in its folder. Return why that failed, if it did."""
    for command in bot.build:
        shown = f"`{printable(shlex.join(command), 80)}`"
        try:
            process = start(bot, command, {}, output)
        except OSError as error:
            return f"did not build: {error}"
        try:
            if not process.wait(BUILD_SECONDS):
                return f"did not build: {shown} was not done within {BUILD_SECONDS:g} s"
        finally:
            process.kill()
        if process.failed:
            said = _useful_end(process.last_lines())
            return f"did not build: {shown} {process.ending()}" + (said and f": {said}")
    return None


def _useful_end(lines: list[str]) -> str:
    """Compilers put the cause at their first error, and only a summary or advice last."""
    first = next((n for n, line in enumerate(lines) if re.search(r"(?i)\berror\b", line)), None)
    return printable(" / ".join(lines[-3:] if first is None else lines[first : first + 3]), 400)
