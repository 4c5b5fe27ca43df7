"""Isolating a league's launched bots: each is copied, built, and confined to a sandbox.

Running from a copy means that later changes to the author's files cannot affect a run.
"""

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
from croupier.launch.build_cache import BuildCache, BuildRequest
from croupier.launch.native import remove_tree
from croupier.launch.sandbox import why_no_sandbox
from croupier.runner.prepare import Builder
from croupier.system import usable_cores
from croupier_tournament.league.load import BotOrigin, League
from croupier_tournament.league.submissions import is_league_output, own_path
from croupier_tournament.store.paths import (
    all_paths,
    builds_folder,
    default_database,
)


@contextmanager
def league_builder(league: League, database: Path | None) -> Iterator[Builder]:
    """Yield the function that copies, builds and confines this league's launched bots.

    The build cache is kept beside the database. Without one, it is deleted when the body ends.
    """
    with _cache_folder(database) as folder:
        yield partial(build_copies, league, database or default_database(league.path), folder)


def build_copies(
    league: League, database: Path, folder: Path, bots: Sequence[LaunchedBot], output: OutputSink
) -> list[Built]:
    """Copy and build each bot in `folder`, with the league's files and the bots' sources hidden."""
    sandbox = (bool(bots) or league.needs_sandbox) and _has_sandbox(league)
    if not bots:
        return []
    private = {path.resolve() for path in (league.path, *all_paths(database))}
    is_built = {n for n, each in league.qualifiers.items() if each.origin is BotOrigin.BUILT_COPY}
    sources = set(filter(None, map(own_path, league.bots))) | league.confinement.hidden
    enclosing = {Path(tempfile.gettempdir()).resolve(), *(path.parent for path in private)}
    hidden = frozenset(private | sources | enclosing)

    def confined(bot: LaunchedBot) -> LaunchedBot:
        requested = bot.confinement or league.confinement
        shown = tuple(path for path in requested.toolchains if path.resolve() not in private)
        confinement = replace(requested, sandbox=sandbox, toolchains=shown, hidden=hidden)
        return replace(bot, confinement=confinement, plugin_files=league.public_plugins)

    def request(bot: LaunchedBot) -> BuildRequest:
        files = _OwnFiles(bot, private, sources)
        return BuildRequest(confined(bot), files.leaves_out, files.counts)

    with _exclusive(folder):
        requests = [request(bot) for bot in bots if bot.name not in is_built]
        taken = BuildCache(folder).take(requests, output, usable_cores())
    copies = (Built(_with_game_ids(copy, league), failure) for copy, failure in taken)
    return [Built(confined(bot)) if bot.name in is_built else next(copies) for bot in bots]


def _with_game_ids(bot: LaunchedBot, league: League) -> LaunchedBot:
    """Replace a game as typed in a bot.toml, such as `Liar's Dice`, with its id, `liars-dice`."""
    games = list(bot.games)
    for index, typed in enumerate(games):
        with suppress(InputError):
            games[index] = match_name("game", typed, {each.game for each in league.rulesets})
    return replace(bot, games=tuple(games))


class _OwnFiles:
    """Decides which files in a bot's folder belong to the bot.

    The folder may also hold other bots (`sources`), and the league's file and database (`private`).
    """

    def __init__(self, bot: LaunchedBot, private: set[Path], sources: set[Path]) -> None:
        self._folder = bot.source or bot.folder
        self._private = private
        self._holds_league_files = any(path.is_relative_to(self._folder) for path in private)
        own = (
            [self._folder / "bot.py", self._folder / "bot.toml"] if bot.source else [own_path(bot)]
        )
        existing = [path for path in own if path and os.path.exists(path)]
        self._others = sources.difference(existing, *(path.parents for path in existing))
        self._suffixes = {path.suffix for path in existing}

    def leaves_out(self, path: Path) -> bool:
        """Tell whether a path must be left out of the bot's copy."""
        if path in self._private or path in self._others:
            return True
        is_mixed_in = self._holds_league_files and path.is_relative_to(self._folder)
        return is_mixed_in and (
            is_league_output(path) or (path.is_symlink() and path.parent == self._folder)
        )

    def counts(self, name: str) -> bool:
        """Tell whether a file is part of the bot's fingerprint.

        If the folder also holds the league's files, only files with the same suffix as the bot's
        own count. Otherwise, saving the standings or a note there would make a new version of the
        bot.
        """
        return (
            not (self._holds_league_files and self._suffixes) or Path(name).suffix in self._suffixes
        )


def _has_sandbox(league: League) -> bool:
    """Tell whether bots will be sandboxed. Warn or raise if a wanted sandbox is unavailable."""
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
def _cache_folder(database: Path | None) -> Iterator[Path]:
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
    """Create the build cache's folder, and lock it against other processes."""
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
        raise InputError(
            f"{folder}: {reason}; the bots are built there, so check its permissions"
            " and the free disk space"
        ) from error
