"""Turning the name or path of a bot, or a submission, into an entrant."""

import atexit
import os
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from croupier.bots.command import PYTHON, Command
from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot, digest_of, fingerprint_of
from croupier.bots.layout import export_advice, find_entry_file, find_root, is_notebook
from croupier.bots.scripts import needs_repair, repair_scripts
from croupier.bots.spec import BotSpec, parse_spec
from croupier.bots.strategy import Strategy
from croupier.bots.trusted_modules import load_trusted
from croupier.bots.unpack import copy_submission
from croupier.errors import InputError, describe_error, errors_at, match_name
from croupier.files.archives import is_archive, stem_of
from croupier.files.reading import file_error, resolve_typed_path
from croupier.plugins.host import Host
from croupier.text import printable


def find_entrant(
    host: Host,
    spec: BotSpec,
    name: str | None = None,
    base: Path = Path(),
    *,
    trusted: bool = False,
) -> Entrant:
    """Find a registered bot, a Python file, a folder or an archive.

    A relative path starts from `base`. With `trusted`, a Python bot is loaded as an in-process bot,
    and otherwise it is a launched bot. A launched bot runs from where it lies, unless it has to be
    unpacked or repaired. Then it runs from a temporary copy.
    """
    if (path := path_of(host, spec, base)) is None:
        return _registered_entrant(host, spec, name)
    bot = _entrant_at(host, path, spec, name, trusted=trusted)
    return replace(bot, plugin_files=host.rule_files) if isinstance(bot, LaunchedBot) else bot


def _entrant_at(
    host: Host, path: Path, spec: BotSpec, name: str | None, *, trusted: bool
) -> Entrant:
    with _reading(path):
        root = find_root(path) if os.path.isdir(path) else path
        if is_archive(root) and trusted:
            raise InputError("an archive cannot be `trusted`; unpack it, and name its folder")
        if is_archive(root):
            root, _ = _temporary_copy(path.resolve())
        entry = find_entry_file(root) if os.path.isdir(root) else root
    if entry.name.lower() != "bot.toml":
        return _python_entrant(path, root, entry, spec, name, trusted=trusted)
    if trusted:
        raise InputError("a bot with a bot.toml always runs in its own process; remove `trusted`")
    shown = str(entry) if root.is_relative_to(path) else f"{path}: bot.toml"
    bot = _with_bot_toml(submitted_entrant(path, spec, name), entry, shown)
    with errors_at(shown):
        games = tuple(match_name("game", game, host.names("game")) for game in bot.games)
    fingerprint = fingerprint_of(bot.command, bot.build, bot.params)
    bot = replace(bot, games=games, fingerprint=fingerprint, folder=root.resolve())
    with _reading(path):
        return from_a_copy(bot) if needs_repair(bot.folder, bot.commands) else bot


def from_a_copy(bot: LaunchedBot) -> LaunchedBot:
    """Copy a bot's source as a league would, and return the bot as it runs from that copy.

    The copy is deleted when this process exits.
    """
    assert bot.source is not None
    copy, names = _temporary_copy(bot.source)
    repair_scripts(copy, names, bot.commands)
    return replace(bot, command=read_entrant(bot, copy).command, folder=copy, digests={})


def _temporary_copy(source: Path) -> tuple[Path, list[str]]:
    """Copy a submission, and return the copy with the names of its files."""
    folder = Path(tempfile.mkdtemp(prefix="croupier-copy-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (copy := folder / "bot").mkdir()
    return copy, list(copy_submission(source, copy, lambda path: path == folder))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with errors_at(path):
            yield
    except OSError as error:
        raise file_error(path, error) from error


def path_of(host: Host, spec: BotSpec, base: Path) -> Path | None:
    """Return the path that a spec names, or None if it is to be looked up as a registered bot."""
    if spec.target in host.names("bot"):
        return None
    path = resolve_typed_path(base, spec.target)
    if any(mark in spec.target for mark in "/\\.") or os.path.exists(path):
        return path.parent if path.name == "bot.toml" else path
    if os.path.exists(f"{path}.py"):
        raise InputError(f"unknown bot `{spec.target}`; did you mean `{spec.target}.py`?")
    return None


def command_entrant(
    name: str, command: Command, folder: Path, build: tuple[Command, ...] = ()
) -> LaunchedBot:
    """Make a launched bot from a command.

    Absolute paths into its folder are made relative, so that it can run from a copy of the folder.
    """
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder; check `dir`")
    home = folder.resolve()

    prefix = os.path.normcase(f"{home}/")

    def shortened(word: str) -> str:
        return f"./{word[len(prefix) :]}" if os.path.normcase(word).startswith(prefix) else word

    def made_relative(words: Command) -> Command:
        # A virtual environment breaks if it is moved, so a program in one keeps its path.
        is_in_venv = os.path.exists(Path(words[0]).parent.parent / "pyvenv.cfg")
        kept, rest = (words[:1], words[1:]) if is_in_venv else ((), words)
        return (*kept, *map(shortened, rest))

    command, build = made_relative(command), tuple(map(made_relative, build))
    return LaunchedBot(name, fingerprint_of(command, build), command, home, build=build)


def submitted_entrant(path: Path, spec: BotSpec, name: str | None) -> LaunchedBot:
    """Make an entrant for a file, a folder or an archive, without reading it.

    `read_entrant` completes the entrant once the submission has been copied.
    """
    source = path.resolve()
    name = _entrant_name(name, _stem(path), spec)
    return LaunchedBot(name, "unread", (), source, spec.params, source=source)


def read_entrant(bot: LaunchedBot, copy: Path) -> LaunchedBot:
    """Return the bot with its build and run commands, as found in the copy of its submission."""
    entry = find_entry_file(copy)
    if entry.name.lower() == "bot.toml":
        return _with_bot_toml(bot, entry, shown="bot.toml")
    return replace(bot, command=_sdk_command(entry.relative_to(copy)))


def _registered_entrant(host: Host, spec: BotSpec, name: str | None) -> InProcessBot:
    if ":" in spec.target:
        raise InputError(f"cannot read `{spec.target}`; write parameters like `hold-at:limit=20`")
    known = match_name("bot", spec.target, host.names("bot"))
    with errors_at(f"bot `{known}`"):
        bots = host.bots(known).items()
        strategies = {
            game: Strategy(bot.strategy, spec.params, prepare=bot.prepare, version=bot.version)
            for game, bot in bots
        }
    fingerprint = fingerprint_of(known, spec.params, *host.file_hashes("bot", known))
    return InProcessBot(
        _entrant_name(name, known, spec), fingerprint, strategies, spec._replace(target=known)
    )


def _with_bot_toml(bot: LaunchedBot, path: Path, shown: str) -> LaunchedBot:
    from croupier.bots.bot_toml import read_bot_toml  # pydantic is slow to import.

    build, run, speaks_lines, games = read_bot_toml(path, shown)
    return replace(bot, command=run, build=build, speaks_lines=speaks_lines, games=games)


def _sdk_command(file: Path) -> Command:
    # -P keeps the bot's folder from shadowing the modules that the SDK imports.
    return (PYTHON, "-P", "-m", "croupier.sdk", file.as_posix())


def _python_entrant(
    path: Path, root: Path, file: Path, spec: BotSpec, name: str | None, *, trusted: bool
) -> Entrant:
    """Make the entrant for what a user named as `path`, whose main file is `file`, in `root`."""
    is_alone = file == path
    sources = [file] if is_alone else sorted({file, *file.parent.glob("*.py")})
    digests = {source: digest_of(source) for source in sources}
    if is_notebook(file):
        raise InputError(export_advice(file))
    if file.suffix.lower() != ".py":
        raise InputError(f"{path} is not a Python file; for another language, name its folder")
    name = _entrant_name(name, _stem(path), spec)
    fingerprint = fingerprint_of(list(digests.values()), spec.params)
    if not trusted:
        source = path.resolve()
        folder = source.parent if is_alone else root.resolve()
        command = _sdk_command(Path(source.name) if is_alone else file.relative_to(root))
        return LaunchedBot(name, fingerprint, command, folder, spec.params, digests, source=source)
    try:
        strategy = Strategy.from_module(load_trusted(file), spec.params)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} does not load: {describe_error(error)}") from error
    strategies = dict.fromkeys(strategy.games or [None], strategy)
    return InProcessBot(name, fingerprint, strategies, spec._replace(target=str(path.absolute())))


def _stem(path: Path) -> str:
    return path.resolve().name if path.is_dir() else stem_of(path)


def _entrant_name(given: str | None, stem: str, spec: BotSpec) -> str:
    if given is not None:
        return printable(given + spec.variant)
    stem = unicodedata.normalize("NFC", stem)
    params = ",".join(f"{key}={value}" for key, value in spec.params.items())
    return printable(f"{stem}:{params}" if params else stem)


BotArgument: TypeAlias = str | os.PathLike[str] | Callable[..., Any]
"""A bot as it is typed in a command, or from Python a `choose` function or a class."""


def find_bot(host: Host, given: BotArgument) -> Entrant:
    """Return the entrant for a name, a path, a `choose` function or a class."""
    if callable(given):
        name, strategy = printable(getattr(given, "__name__", "bot")), Strategy(given, {})
        return InProcessBot(name, "", dict.fromkeys(strategy.games or [None], strategy))
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a bot must be a name, a path, a function or a class, not {given!r:.100}")
    return find_entrant(host, parse_spec(os.fspath(given)))
