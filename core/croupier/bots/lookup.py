"""Turning the name or path of a bot, or a submission, into an entrant."""

import os
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from croupier.bots.command import PYTHON, Command
from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot, digest_of, fingerprint_of
from croupier.bots.spec import BotSpec, parse_spec
from croupier.bots.strategy import Strategy
from croupier.bots.trusted_modules import load_trusted
from croupier.errors import InputError, describe_error, errors_at, match_name
from croupier.files.reading import resolve_typed_path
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
    """Find a registered bot, a Python file, a zip file, or a folder with `bot.toml` or `bot.py`.

    A relative path starts from `base`. With `trusted`, a Python bot is loaded as an in-process bot,
    and otherwise it is a launched bot.
    """
    if (path := path_of(host, spec, base)) is None:
        return _registered_entrant(host, spec, name)
    if path.suffix.lower() == ".zip" and os.path.exists(path) and not trusted:
        return submitted_entrant(path, spec, name)
    if not os.path.exists(path / "bot.toml"):
        return _python_entrant(path, spec, name, trusted=trusted)
    if trusted:
        raise InputError("a bot with a bot.toml always runs in its own process; remove `trusted`")
    bot = _with_bot_toml(submitted_entrant(path, spec, name), path / "bot.toml")
    with errors_at(path / "bot.toml"):
        games = tuple(match_name("game", game, host.names("game")) for game in bot.games)
    return replace(bot, games=games, fingerprint=fingerprint_of(bot.command, bot.build, bot.params))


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
    """Make an entrant for a file, a folder or a zip file, without reading it.

    `read_entrant` completes the entrant once the submission has been copied.
    """
    source = path.resolve()
    name = _entrant_name(name, source.name if source.is_dir() else path.stem, spec)
    return LaunchedBot(name, "unread", (), source, spec.params, source=source)


def read_entrant(bot: LaunchedBot, copy: Path) -> LaunchedBot:
    """Return the bot with its build and run commands, as found in the copy of its submission."""
    files = {path.name.lower(): path for path in copy.iterdir() if path.is_file()}
    if "bot.toml" in files:
        return _with_bot_toml(bot, files["bot.toml"], shown="bot.toml")
    scripts = [name for name in files if name.endswith(".py")]
    if "bot.py" not in files and len(scripts) != 1:
        remedy = "call the main file bot.py" if scripts else "hand in Python, or add a bot.toml"
        raise InputError(f"there is no bot.py or bot.toml; {remedy}")
    return replace(bot, command=_sdk_command(files.get("bot.py") or files[scripts[0]]))


def _registered_entrant(host: Host, spec: BotSpec, name: str | None) -> InProcessBot:
    if ":" in spec.target:
        raise InputError(f"cannot read `{spec.target}`; write parameters like `hold-at:limit=20`")
    known = match_name("bot", spec.target, host.names("bot"))
    with errors_at(f"bot `{known}`"):
        bots = host.bots(known).items()
        strategies = {
            game: Strategy(bot.strategy, spec.params, prepare=bot.prepare) for game, bot in bots
        }
    fingerprint = fingerprint_of(known, spec.params, *host.file_hashes("bot", known))
    return InProcessBot(
        _entrant_name(name, known, spec), fingerprint, strategies, spec._replace(target=known)
    )


def _with_bot_toml(bot: LaunchedBot, path: Path, shown: str | None = None) -> LaunchedBot:
    from croupier.bots.bot_toml import read_bot_toml  # pydantic is slow to import.

    build, run, speaks_lines, games = read_bot_toml(path, shown)
    return replace(bot, command=run, build=build, speaks_lines=speaks_lines, games=games)


def _sdk_command(file: Path) -> Command:
    # -P keeps the bot's folder from shadowing the modules that the SDK imports.
    return (PYTHON, "-P", "-m", "croupier.sdk", file.name)


def _python_entrant(path: Path, spec: BotSpec, name: str | None, *, trusted: bool) -> Entrant:
    if os.path.isdir(path):
        file, sources = path / "bot.py", sorted(path.glob("*.py"))
        if not file.is_file():
            raise InputError(f"{path} has no bot.py or bot.toml; add one, or name the bot's file")
    else:
        file, sources = path, [path]
    digests = {source: digest_of(source) for source in sources}
    if file.suffix.lower() != ".py":
        raise InputError(f"{path} is not a Python file; for another language, name its folder")
    name = _entrant_name(name, path.stem if file is path else path.resolve().name, spec)
    fingerprint = fingerprint_of(list(digests.values()), spec.params)
    if not trusted:
        command, folder = _sdk_command(file.resolve()), file.resolve().parent
        source = path.resolve()
        return LaunchedBot(name, fingerprint, command, folder, spec.params, digests, source=source)
    try:
        strategy = Strategy.from_module(load_trusted(file), spec.params)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} does not load: {describe_error(error)}") from error
    strategies = dict.fromkeys(strategy.games or [None], strategy)
    return InProcessBot(name, fingerprint, strategies, spec._replace(target=str(path.absolute())))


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
