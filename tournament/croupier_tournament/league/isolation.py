"""Taking a league's launched bots out of their authors' hands: copied, built and confined."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import filelock

from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.launch.build_cache import BuildCache
from croupier.launch.sandbox import why_no_sandbox
from croupier.launch.supervisor import remove_tree
from croupier.system import check_can_launch
from croupier_tournament.league.load import League
from croupier_tournament.league.submissions import is_result, own_path

_SIDE_FILES = ("", "-wal", "-shm", "-journal", ".lock")


@contextmanager
def in_custody(
    league: League, bots: Sequence[Entrant], output: OutputSink, database: Path | None
) -> Iterator[list[tuple[Entrant, str | None]]]:
    """Yield each bot as it is to be run, with the reason why it cannot be, if there is one."""
    launched = {n: bot for n, bot in enumerate(bots) if isinstance(bot, LaunchedBot)}
    held: list[tuple[Entrant, str | None]] = [(bot, None) for bot in bots]
    if launched:
        check_can_launch()
    sandbox = (bool(launched) or league.needs_sandbox) and _has_sandbox(league)
    if not launched:
        yield held
        return
    secrets = _secrets(league, database or Path(f"{league.path.stem}.db"))
    sources = set(filter(None, map(own_path, league.bots))) | league.confinement.hidden
    around = {Path(tempfile.gettempdir()).resolve(), *(path.parent for path in secrets)}
    hidden = frozenset(secrets | sources | around)
    with _folder_for_copies(database) as folder:
        with _exclusive(folder):
            copies = BuildCache(folder)
            for n, bot in launched.items():
                asked = bot.confinement or league.confinement
                shown = tuple(path for path in asked.toolchains if path.resolve() not in secrets)
                confinement = replace(asked, sandbox=sandbox, toolchains=shown, hidden=hidden)
                view = _View(bot, secrets, sources)
                held[n] = copies.take(
                    replace(bot, confinement=confinement),
                    partial(output, bot.name),
                    view.leaves_out,
                    view.counts,
                )
        yield held


class _View:
    """Which of the files in a bot's folder are its own."""

    def __init__(self, bot: LaunchedBot, secrets: set[Path], sources: set[Path]) -> None:
        self._folder = bot.source or bot.folder
        self._secrets = secrets
        self._shared = any(path.is_relative_to(self._folder) for path in secrets)
        own = (
            [self._folder / "bot.py", self._folder / "bot.toml"] if bot.source else [own_path(bot)]
        )
        mine = [path for path in own if path and os.path.exists(path)]
        self._others = sources.difference(mine, *(path.parents for path in mine))
        self._kinds = {path.suffix for path in mine}

    def leaves_out(self, path: Path) -> bool:
        if path in self._secrets or path in self._others:
            return True
        is_stray = self._shared and path.is_relative_to(self._folder)
        return is_stray and (is_result(path) or (path.is_symlink() and path.parent == self._folder))

    def counts(self, name: str) -> bool:
        """Beside the league's files, a saved table or a note must not make it another bot."""
        return not (self._shared and self._kinds) or Path(name).suffix in self._kinds


def _has_sandbox(league: League) -> bool:
    if not league.confinement.sandbox:
        return False
    if (why := why_no_sandbox()) is None:
        return True
    if league.needs_sandbox:
        raise InputError(f'{league.path}: `sandbox = "required"`, but {why}; install or enable it')
    get_logger().warning(
        "no sandbox: bots can use the network, and read and change whatever you can,"
        " the dice and each other included",
        why=why,
    )
    return False


def _secrets(league: League, database: Path) -> set[Path]:
    beside = [database.parent / f"{database.stem}{end}" for end in (".logs", ".bots")]
    sides = [Path(f"{database.resolve()}{end}") for end in _SIDE_FILES]
    return {path.resolve() for path in (league.path, *beside, *sides)}


@contextmanager
def _folder_for_copies(database: Path | None) -> Iterator[Path]:
    if database:
        yield (database.parent / f"{database.stem}.bots").resolve()
        return
    folder = tempfile.mkdtemp(prefix="croupier-copies-")
    try:
        yield Path(folder).resolve()
    finally:
        remove_tree(folder)


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(exist_ok=True)
        with filelock.FileLock(folder / "lock", blocking=False):
            yield
    except filelock.Timeout:
        raise InputError(
            f"{folder} is in use by another croupier; wait for it, or stop it"
        ) from None
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"{folder}: {reason}; make room for the bots' copies there") from error
