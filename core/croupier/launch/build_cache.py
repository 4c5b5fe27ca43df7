"""A league's own copies of its bots, each built once and kept under the hash of its content."""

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
from croupier.launch.supervisor import remove_tree
from croupier.launch.unpack import LeaveOut, copy_folder, copy_submission

_OUR_FAULT = frozenset({errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EMFILE})


class BuildCache:
    """A folder of copies, which one process uses at a time."""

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
        counts: Callable[[str], bool],
    ) -> Built:
        """Return the bot as it runs from its built copy, and why it cannot, if so.

        A change to a file makes it another bot only if `counts` is true of the file's path.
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
            way = (found.command, found.build, found.speaks_lines)
            setting = (bot.confinement.sandbox, bot.confinement.python)
            key = fingerprint_of(digests, found.build, setting)[:20]
            counted = {name: digest for name, digest in digests.items() if counts(name)}
            fingerprint = fingerprint_of(counted, way, bot.params)
            found = replace(found, fingerprint=fingerprint, folder=self._folder / key, digests={})
            if not self._is_built(key) and key not in self._failures:
                self._build(found, copy, output)
        return Built(replace(found, build=()), self._failures.get(key))

    def _is_built(self, key: str) -> bool:
        return (self._folder / key).is_dir() and (self._folder / f"{key}.built").exists()

    def _build(self, bot: LaunchedBot, copy: Path, output: Callable[[bytes], None]) -> None:
        # It is built where it will run, because builds write down paths.
        mark = bot.folder.with_suffix(".built")
        mark.unlink(missing_ok=True)
        remove_tree(str(bot.folder))
        copy.rename(bot.folder)
        if failure := build(bot, output):
            self._failures[bot.folder.name] = failure
            remove_tree(str(bot.folder))
        else:
            mark.touch()

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        folder = tempfile.mkdtemp(prefix="new-", dir=self._folder)
        try:
            Path(folder, "copy").mkdir()
            yield Path(folder, "copy")
        finally:
            remove_tree(folder)


def _reason(error: InputError | OSError) -> str:
    if isinstance(error, InputError):
        return str(error)
    if error.errno in _OUR_FAULT:
        raise error
    name = os.fsdecode(error.filename or "").rpartition("/")[2]
    return (name and f"{name!r:.100}: ") + (error.strerror or str(error)).lower()
