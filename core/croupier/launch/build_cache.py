"""The build cache: a league's own copies of its bots, each built once and keyed by its content."""

import errno
import logging
import os
import tempfile
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from croupier.bots.entrant import LaunchedBot, OutputSink, fingerprint_of
from croupier.bots.layout import LeaveOut
from croupier.bots.lookup import read_entrant
from croupier.bots.scripts import repair_scripts
from croupier.bots.unpack import copy_folder, copy_submission
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.launch.build import BuildMonitor, Built, build, install_requirements
from croupier.launch.build_pool import CrowdedError, PooledBuild, build_pool
from croupier.launch.native import remove_tree

_HOST_ERRNOS = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE})


class BuildRequest(NamedTuple):
    """A bot to copy into the cache and build."""

    bot: LaunchedBot
    leave_out: LeaveOut
    """Picks the paths that are not copied."""
    in_fingerprint: Callable[[str], bool]
    """Picks, by path, the files whose content goes into the bot's fingerprint."""


class BuildCache:
    """A folder of built copies of bots. Only one process may use it at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._failures: dict[Path, str] = {}
        self._install_failures: dict[Path, str | None] = {}
        for abandoned in folder.glob("new-*"):
            remove_tree(str(abandoned))

    def take(self, requests: Sequence[BuildRequest], output: OutputSink, cores: int) -> list[Built]:
        """Copy bots into the cache, and build those that have no identical copy built already.

        Return each bot as it runs from its copy, with the reason if it could not be read or built.
        Up to `cores` builds run at once. One that runs out of time beside others is run again
        alone, from a new copy, so that no bot fails because of another's build.
        """
        copies: list[Built] = []
        builds: dict[Path, tuple[str, PooledBuild]] = {}
        crowded: dict[Path, str] = {}
        with build_pool(cores) as submit:
            for request in requests:
                copies.append(copy := self._copy(request, builds))
                if not copy.failure and (bot := copy.bot).folder not in builds:
                    work = partial(self._build, bot, partial(output, bot.name))
                    builds[bot.folder] = bot.name, submit(work)
            for folder, (name, pooled) in builds.items():
                try:
                    pooled.wait()
                except CrowdedError:
                    crowded[folder] = name
        taken = [copy if copy.failure else self._outcome(copy.bot) for copy in copies]
        for folder, name in crowded.items():
            get_logger().info("a build ran out of time beside others; trying it alone", bot=name)
            indices = [at for at, copy in enumerate(copies) if copy.bot.folder == folder]
            again = self.take([requests[at] for at in indices], output, cores=1)
            for at, built in zip(indices, again, strict=True):
                taken[at] = built
        return taken

    def _copy(self, request: BuildRequest, in_use: Container[Path]) -> Built:
        """Copy a bot to the folder named for its content, unless that is built or `in_use`."""
        bot, leave_out, in_fingerprint = request
        assert bot.confinement is not None
        with self._staging() as copy:
            try:
                if bot.source:
                    digests = copy_submission(bot.source, copy, leave_out)
                    found = read_entrant(bot, copy)
                else:
                    digests, found = copy_folder(bot.folder, copy, leave_out), bot
                repaired = repair_scripts(copy, digests, found.commands)
            except (InputError, OSError) as error:
                failure = f"could not be read: {why_unreadable(error)}"
                return Built(replace(bot, fingerprint="unread"), failure)
            invocation = (found.command, found.build, found.speaks_lines)
            environment = (bot.confinement.sandbox, bot.confinement.python)
            key = fingerprint_of(digests, found.build, environment, *repaired)[:20]
            counted = {name: digest for name, digest in digests.items() if in_fingerprint(name)}
            fingerprint = fingerprint_of(
                counted, invocation, bot.params, *filter(any, [bot.grants])
            )
            found = replace(found, fingerprint=fingerprint, folder=self._folder / key, digests={})
            if found.folder not in in_use and not _is_built(found.folder):
                # It is built in the folder that it will run from, as builds record absolute paths.
                _marker(found.folder).unlink(missing_ok=True)
                remove_tree(str(found.folder))
                copy.rename(found.folder)
        return Built(found)

    def _build(
        self, bot: LaunchedBot, output: Callable[[bytes], None], monitor: BuildMonitor
    ) -> None:
        """Install a copy's requirements and build it. The next run tries again whatever fails."""
        self._install_failures[bot.folder] = why = install_requirements(bot, output, monitor)
        if why:
            monitor.log(logging.WARNING, "requirements.txt is not installed", bot=bot.name, why=why)
        if _is_built(bot.folder):
            return
        if failure := build(replace(bot, install_failure=why), output, monitor):
            self._failures[bot.folder] = failure
            remove_tree(str(bot.folder))
        else:
            _marker(bot.folder).touch()

    def _outcome(self, bot: LaunchedBot) -> Built:
        if failure := self._failures.get(bot.folder):
            return Built(replace(bot, build=()), failure)
        return Built(replace(bot, build=(), install_failure=self._install_failures.get(bot.folder)))

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        folder = tempfile.mkdtemp(prefix="new-", dir=self._folder)
        try:
            Path(folder, "copy").mkdir()
            yield Path(folder, "copy")
        finally:
            remove_tree(folder)


def _marker(folder: Path) -> Path:
    return folder.with_suffix(".built")


def _is_built(folder: Path) -> bool:
    return folder.is_dir() and _marker(folder).exists()


def why_unreadable(error: InputError | OSError) -> str:
    """Describe why a submission could not be read. Re-raise an error that is the host's fault."""
    if isinstance(error, InputError):
        return str(error)
    if error.errno in _HOST_ERRNOS:
        raise error
    name = Path(os.fsdecode(error.filename or "")).name
    return (name and f"{name!r:.100}: ") + (error.strerror or str(error)).lower()
