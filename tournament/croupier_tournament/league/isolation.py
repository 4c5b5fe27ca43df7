"""Taking a league's launched bots out of their authors' hands: copied, built and confined."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import filelock

from croupier.bots.entrant import LaunchedBot, OutputSink
from croupier.console.logs import get_logger
from croupier.errors import InputError, match_name
from croupier.launch.build import Built
from croupier.launch.build_cache import BuildCache
from croupier.launch.sandbox import why_no_sandbox
from croupier.launch.supervisor import remove_tree
from croupier.runner.prepare import Builder
from croupier.system import check_can_launch
from croupier_tournament.league.load import League
from croupier_tournament.league.submissions import is_result, own_path
from croupier_tournament.store.paths import (
    all_paths,
    builds_folder,
    default_database,
)


@contextmanager
def league_builder(league: League, database: Path | None) -> Iterator[Builder]:
    """Yield the function that copies, builds and confines this league's launched bots.

    The copies are kept beside the database or, without one, for as long as the body runs.
    """
    with _folder_for_copies(database) as folder:
        yield partial(_build_copies, league, database or default_database(league.path), folder)


def _build_copies(
    league: League, database: Path, folder: Path, bots: Sequence[LaunchedBot], output: OutputSink
) -> list[Built]:
    if bots:
        check_can_launch()
    sandbox = (bool(bots) or league.needs_sandbox) and _has_sandbox(league)
    if not bots:
        return []
    private = {path.resolve() for path in (league.path, *all_paths(database))}
    sources = set(filter(None, map(own_path, league.bots))) | league.confinement.hidden
    around = {Path(tempfile.gettempdir()).resolve(), *(path.parent for path in private)}
    hidden = frozenset(private | sources | around)
    built = []
    with _exclusive(folder):
        cache = BuildCache(folder)
        for bot in bots:
            asked = bot.confinement or league.confinement
            shown = tuple(path for path in asked.toolchains if path.resolve() not in private)
            confinement = replace(asked, sandbox=sandbox, toolchains=shown, hidden=hidden)
            files = _OwnFiles(bot, private, sources)
            copy, failure = cache.take(
                replace(bot, confinement=confinement),
                partial(output, bot.name),
                files.leaves_out,
                files.counts,
            )
            built.append(Built(_with_games_spelt_out(copy, league), failure))
    return built


def _with_games_spelt_out(bot: LaunchedBot, league: League) -> LaunchedBot:
    """Read `Liar's Dice` in a bot.toml as the league's `liars-dice`."""
    games = list(bot.games)
    for index, typed in enumerate(games):
        with suppress(InputError):
            games[index] = match_name("game", typed, {each.game for each in league.rulesets})
    return replace(bot, games=tuple(games))


class _OwnFiles:
    """Which of the files in a bot's folder are its own."""

    def __init__(self, bot: LaunchedBot, private: set[Path], sources: set[Path]) -> None:
        self._folder = bot.source or bot.folder
        self._private = private
        self._shared = any(path.is_relative_to(self._folder) for path in private)
        own = (
            [self._folder / "bot.py", self._folder / "bot.toml"] if bot.source else [own_path(bot)]
        )
        mine = [path for path in own if path and os.path.exists(path)]
        self._others = sources.difference(mine, *(path.parents for path in mine))
        self._kinds = {path.suffix for path in mine}

    def leaves_out(self, path: Path) -> bool:
        if path in self._private or path in self._others:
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
        raise InputError(f'`sandbox = "required"`, but {why}; install or enable it')
    get_logger().warning(
        "no sandbox: bots can use the network, and read and change whatever you can,"
        " the dice and each other included",
        why=why,
    )
    return False


@contextmanager
def _folder_for_copies(database: Path | None) -> Iterator[Path]:
    if database:
        yield builds_folder(database).resolve()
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
