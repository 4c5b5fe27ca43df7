"""Running a bot's build commands."""

import re
import shlex
import time
from collections.abc import Callable

from croupier.bots.confinement import Confinement
from croupier.bots.entrant import LaunchedBot
from croupier.launch.start import launch_build
from croupier.text import printable

_OWN_BOT_SECONDS = 3600.0
_NO_NETWORK = re.compile(
    r"(?i)resolve host|name resolution|EAI_AGAIN|ENOTFOUND|dial tcp|unknown host|unreachable"
)


def build(bot: LaunchedBot, output: Callable[[bytes], None]) -> str | None:
    """Build a bot in its folder. Return why that failed, if it did."""
    limits = bot.confinement or Confinement(sandbox=False, build_seconds=_OWN_BOT_SECONDS)
    deadline = time.monotonic() + limits.build_seconds
    for command in bot.build:
        shown = f"`{printable(shlex.join(command), 80)}`"
        try:
            process = launch_build(bot, command, output)
        except OSError as error:
            return f"did not build: {error}"
        try:
            if not process.wait(deadline - time.monotonic()):
                return f"did not build: {shown} was not done within {limits.build_seconds:g} s"
        finally:
            process.kill()
        if not process.succeeded():
            lines = process.last_lines()
            failure = f"did not build: {shown} {process.ending()}"
            if limits.sandbox and not limits.build_network and any(map(_NO_NETWORK.search, lines)):
                failure += " (it has no network without `build_network`)"
            return f"{failure}: {_useful_end(lines)}" if lines else failure
    return None


def _useful_end(lines: list[str]) -> str:
    """Compilers put the cause at their first error, and only a summary or advice last."""
    first = next((n for n, line in enumerate(lines) if re.search(r"(?i)\berror\b", line)), None)
    return printable(" / ".join(lines[-3:] if first is None else lines[first : first + 3]), 400)
