"""The build cache: a league's own copies of its bots, each built once and keyed by its content."""

import errno
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import LaunchedBot, fingerprint_of
from croupier.bots.lookup import read_entrant
from croupier.errors import InputError
from croupier.launch.build import Built, build
from croupier.launch.native import remove_tree
from croupier.launch.unpack import LeaveOut, copy_folder, copy_submission

_HOST_ERRNOS = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE})


class BuildCache:
    """A folder of built copies of bots. Only one process may use it at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._failures: dict[str, str] = {}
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
            except (InputError, OSError) as error:
                failure = f"could not be read: {_reason(error)}"
                return Built(replace(bot, fingerprint="unread"), failure)
            invocation = (found.command, found.build, found.speaks_lines)
            environment = (bot.confinement.sandbox, bot.confinement.python)
            key = fingerprint_of(digests, found.build, environment)[:20]
            counted = {name: digest for name, digest in digests.items() if in_fingerprint(name)}
            fingerprint = fingerprint_of(counted, invocation, bot.params)
            found = replace(found, fingerprint=fingerprint, folder=self._folder / key, digests={})
            if not self._is_built(key) and key not in self._failures:
                self._build(found, copy, output)
        return Built(replace(found, build=()), self._failures.get(key))

    def _is_built(self, key: str) -> bool:
        return (self._folder / key).is_dir() and (self._folder / f"{key}.built").exists()

    def _build(self, bot: LaunchedBot, copy: Path, output: Callable[[bytes], None]) -> None:
        # Build it in the folder that it will run from, because builds record absolute paths.
        marker = bot.folder.with_suffix(".built")
        marker.unlink(missing_ok=True)
        remove_tree(str(bot.folder))
        copy.rename(bot.folder)
        if failure := build(bot, output):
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


def _reason(error: InputError | OSError) -> str:
    """Describe why a submission could not be read. Re-raise an error that is the host's fault."""
    if isinstance(error, InputError):
        return str(error)
    if error.errno in _HOST_ERRNOS:
        raise error
    name = os.fsdecode(error.filename or "").rpartition("/")[2]
    return (name and f"{name!r:.100}: ") + (error.strerror or str(error)).lower()
