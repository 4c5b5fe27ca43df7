"""The build cache: a league's own copies of its bots, each built once and keyed by its content."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import LaunchedBot, fingerprint_of
from croupier.bots.layout import LeaveOut
from croupier.bots.lookup import read_entrant
from croupier.bots.scripts import repair_scripts
from croupier.bots.unpack import copy_folder, copy_submission
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.launch.build import Built, build, install_requirements
from croupier.launch.native import remove_tree

_HOST_ERRNOS = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE})


class BuildCache:
    """A folder of built copies of bots. Only one process may use it at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._failures: dict[str, str] = {}
        self._install_failures: dict[Path, str | None] = {}
        for abandoned in folder.glob("new-*"):
            remove_tree(str(abandoned))

    def take(
        self,
        bot: LaunchedBot,
        output: Callable[[bytes], None],
        leave_out: LeaveOut,
        in_fingerprint: Callable[[str], bool],
    ) -> Built:
        """Copy a bot into the cache, and build it unless an identical copy is built already.

        Return the bot as it runs from that copy, with the reason if it could not be read or built.
        `leave_out` picks the paths that are not copied. `in_fingerprint` picks, by path, the files
        whose content goes into the bot's fingerprint.
        """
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
            fingerprint = fingerprint_of(counted, invocation, bot.params)
            found = replace(found, fingerprint=fingerprint, folder=self._folder / key, digests={})
            if not self._is_built(key) and key not in self._failures:
                self._build(found, copy, output)
        if key not in self._failures:
            found = self._with_requirements(found, output)
        return Built(replace(found, build=()), self._failures.get(key))

    def _with_requirements(self, bot: LaunchedBot, output: Callable[[bytes], None]) -> LaunchedBot:
        """Install a bot's requirements. After a failure, they are tried again in the next run."""
        if bot.folder not in self._install_failures:
            self._install_failures[bot.folder] = failure = install_requirements(bot, output)
            if failure:
                get_logger().warning("requirements.txt is not installed", bot=bot.name, why=failure)
        return replace(bot, install_failure=self._install_failures[bot.folder])

    def _is_built(self, key: str) -> bool:
        return (self._folder / key).is_dir() and (self._folder / f"{key}.built").exists()

    def _build(self, bot: LaunchedBot, copy: Path, output: Callable[[bytes], None]) -> None:
        # Build it in the folder that it will run from, because builds record absolute paths.
        marker = bot.folder.with_suffix(".built")
        marker.unlink(missing_ok=True)
        remove_tree(str(bot.folder))
        copy.rename(bot.folder)
        if failure := build(self._with_requirements(bot, output), output):
            self._failures[bot.folder.name] = failure
            remove_tree(str(bot.folder))
        else:
            marker.touch()

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        folder = tempfile.mkdtemp(prefix="new-", dir=self._folder)
        try:
            Path(folder, "copy").mkdir()
            yield Path(folder, "copy")
        finally:
            remove_tree(folder)


def why_unreadable(error: InputError | OSError) -> str:
    """Describe why a submission could not be read. Re-raise an error that is the host's fault."""
    if isinstance(error, InputError):
        return str(error)
    if error.errno in _HOST_ERRNOS:
        raise error
    name = Path(os.fsdecode(error.filename or "")).name
    return (name and f"{name!r:.100}: ") + (error.strerror or str(error)).lower()
