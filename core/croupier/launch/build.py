"""Running a bot's build commands."""

import logging
import re
import shlex
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from croupier.bots.command import PYTHON, Command
from croupier.bots.confinement import Confinement
from croupier.bots.entrant import LaunchedBot, OutputSink
from croupier.console.logs import get_logger
from croupier.launch import libraries
from croupier.launch.diagnosis import missing_part_hint, why_not_runnable
from croupier.launch.load import LoadDiscount
from croupier.launch.process import SupervisedProcess
from croupier.launch.start import launch_build
from croupier.text import printable

_UNCONFINED_BUILD_SECONDS = 3600.0
_TICK_SECONDS = 0.05
_NO_NETWORK = re.compile(
    r"(?i)resolve host|name resolution|EAI_AGAIN|ENOTFOUND|dial tcp|unknown host|unreachable"
)


class Built(NamedTuple):
    """A launched bot after its build."""

    bot: LaunchedBot
    """The bot as it is to be launched, with no build commands left to run."""
    failure: str | None = None
    """Why it cannot be launched, if it cannot."""


class BuildMonitor:
    """Is told how a build is going. This one only logs, which suits a build that runs alone."""

    def log(self, level: int, event: str, **values: str) -> None:
        """Log a message about the build."""
        get_logger().log(level, event, **values)

    def tick(self) -> None:
        """Note that a command is running. To stop the build, raise an exception."""

    def timed_out(self) -> None:
        """Note that a command has run out of time. To abandon the build, raise an exception."""


_ALONE = BuildMonitor()


def build_in_place(bots: Sequence[LaunchedBot], output: OutputSink) -> list[Built]:
    """Build bots in their own folders. Bots that share a folder and a build are built once."""
    failures: dict[tuple[Path, tuple[Command, ...]], str | None] = {}
    built = []
    for bot in bots:
        key = bot.folder, bot.build
        if key not in failures:
            failures[key] = build(bot, partial(output, bot.name))
        built.append(Built(replace(bot, build=()), failures[key]))
    return built


def build(
    bot: LaunchedBot, output: Callable[[bytes], None], monitor: BuildMonitor = _ALONE
) -> str | None:
    """Run a bot's build commands in its folder. Return why the build failed, or else None."""
    if bot.build:
        monitor.log(logging.INFO, "building", bot=bot.name)
    failure = _run_build_commands(bot, output, monitor)
    return failure and f"did not build: {failure}"


def install_requirements(
    bot: LaunchedBot, output: Callable[[bytes], None], monitor: BuildMonitor
) -> str | None:
    """Install a confined bot's `requirements.txt` in its folder, if that is allowed and needed.

    Return why it failed, or else None. The bot may play all the same, because the bots' Python
    may have all that it imports.
    """
    assert bot.confinement is not None
    is_left_to_build = any(libraries.REQUIREMENTS in " ".join(words) for words in bot.build)
    is_needed = libraries.requirements_of(bot.folder) and not libraries.is_installed(bot.folder)
    if is_left_to_build or not (bot.confinement.build_network and is_needed):
        return None
    monitor.log(logging.INFO, "installing requirements", bot=bot.name)
    script, seconds = Path(libraries.__file__), bot.confinement.build_seconds
    confinement = replace(bot.confinement, toolchains=(*bot.confinement.toolchains, script))
    command = (PYTHON, "-P", str(script))
    process = launch_build(replace(bot, confinement=confinement), command, output)
    try:
        _wait_for(process, seconds, monitor)
        if process.is_running():
            return f"pip did not finish within {seconds:g} s"
    finally:
        process.kill()
    if process.succeeded():
        return None
    is_explained = process.describe_exit().startswith("exited")
    return process.last_line() if is_explained else f"pip {process.describe_exit()}"


def _run_build_commands(
    bot: LaunchedBot, output: Callable[[bytes], None], monitor: BuildMonitor
) -> str | None:
    limits = bot.confinement or Confinement(sandbox=False, build_seconds=_UNCONFINED_BUILD_SECONDS)
    seconds_left = limits.build_seconds
    for command in bot.build:
        shown = f"`{printable(shlex.join(command), 80)}`"
        try:
            process = launch_build(bot, command, output)
        except OSError as error:
            return why_not_runnable(bot, command, str(error)) or str(error)
        try:
            seconds_left -= _wait_for(process, seconds_left, monitor)
            if process.is_running():
                return f"{shown} did not finish within {limits.build_seconds:g} s"
        finally:
            process.kill()
        if not process.succeeded():
            if cause := why_not_runnable(bot, command, process.last_line()):
                return cause
            lines = process.last_lines()
            failure = f"{shown} {process.describe_exit()}"
            if limits.sandbox and not limits.build_network and any(map(_NO_NETWORK.search, lines)):
                failure += " (it has no network without `build_network`)"
            excerpt = _error_excerpt(lines)
            return f"{failure}: {excerpt}{missing_part_hint(bot, excerpt)}" if lines else failure
    return None


def _wait_for(process: SupervisedProcess, seconds: float, monitor: BuildMonitor) -> float:
    """Wait until a process exits or has used `seconds`. Return the time used, apart from load."""
    load, began, used = LoadDiscount(process.pid, seconds), time.monotonic(), 0.0
    while used <= seconds and process.is_running():
        monitor.tick()
        process.wait(_TICK_SECONDS)
        elapsed = time.monotonic() - began
        used = elapsed - load.update(elapsed)
    if process.is_running():
        monitor.timed_out()
    return used


def _error_excerpt(lines: list[str]) -> str:
    """Return three lines of a build's output: from the first error, or else the last three.

    Compilers give the cause at their first error, and end with only a summary or advice.
    """
    first = next((n for n, line in enumerate(lines) if re.search(r"(?i)\berror\b", line)), None)
    return printable(" / ".join(lines[-3:] if first is None else lines[first : first + 3]), 400)
