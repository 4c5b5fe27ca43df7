"""A bot that has been found and named, and is ready to be given a player."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

from croupier.bots.command import PYTHON, Command, split_command
from croupier.bots.spec import Spec
from croupier.bots.strategy import Strategy
from croupier.errors import InputError, at, describe, match_name
from croupier.files import own_imports, read_bytes
from croupier.host import Host
from croupier.text import printable


@dataclass(frozen=True)
class Trusted:
    """A bot that runs in the host's process, off the clock."""

    name: str
    fingerprint: str
    """Changes when the bot does."""
    strategies: Mapping[str | None, Strategy]
    """By game. The key None is for every game."""
    spec: Spec | None = None
    """What finds it again in another process."""

    @property
    def games(self) -> tuple[str, ...]:
        """The games that it plays. Empty means all."""
        return () if None in self.strategies else tuple(sorted(map(str, self.strategies)))

    def strategy(self, game: str) -> Strategy:
        """Return its code for a game that it plays."""
        return self.strategies.get(game) or self.strategies[None]


@dataclass(frozen=True)
class Launched:
    """A bot that runs in a process of its own and plays over gRPC."""

    name: str
    fingerprint: str
    """Changes when the bot does."""
    command: Command
    folder: Path
    params: Mapping[str, object] = field(default_factory=dict)
    digests: Mapping[Path, str] = field(default_factory=dict)
    """The hashes of its source files when it was found."""
    build: tuple[Command, ...] = ()
    speaks_lines: bool = False
    games: tuple[str, ...] = ()
    """The games that its `bot.toml` names. Empty leaves it to the bot's hello."""

    def check_unchanged(self) -> None:
        """Refuse to go on if the bot was edited, or its results would mix two bots."""
        for path, digest in self.digests.items():
            if _digest(path) != digest:
                raise InputError(f"{path} changed during play; run the command again")


@dataclass(frozen=True)
class Remote:
    """A bot that someone else runs. It dials in with a token."""

    name: str
    fingerprint: str = "remote"
    games: tuple[str, ...] = ()
    """Nobody knows before it dials in, so it is seated at every game."""


Entrant: TypeAlias = Trusted | Launched | Remote

Output: TypeAlias = Callable[[str, bytes], None]
"""Takes a launched bot's name and something that it printed. It is called from other threads."""


def find_entrant(
    host: Host, spec: Spec, name: str | None = None, base: Path = Path(), *, trusted: bool = False
) -> Entrant:
    """Find a registered bot, a Python file, or a folder with a `bot.toml` or a `bot.py`."""
    path = base / spec.target.replace("\\", "/")
    is_path = any(mark in spec.target for mark in "/\\.") or os.path.exists(path)
    if spec.target not in host.names("bot"):
        if os.path.exists(path / "bot.toml"):
            return _described(host, path, spec, name, trusted=trusted)
        if is_path:
            return _python(path, spec, name, trusted=trusted)
        if os.path.exists(f"{path}.py"):
            raise InputError(f"unknown bot `{spec.target}`; did you mean `{spec.target}.py`?")
    return _registered(host, spec, name)


def command_entrant(name: str, command: str, folder: Path) -> Launched:
    """Make a bot of a command line, which is split as a shell would and run without one."""
    words = split_command(command)
    if not os.path.isdir(folder):
        raise InputError(f"{folder} is not a folder; check `dir`")
    return Launched(name, _fingerprint(words), words, folder.resolve())


def _registered(host: Host, spec: Spec, name: str | None) -> Trusted:
    if ":" in spec.target:
        raise InputError(f"cannot read `{spec.target}`; write parameters like `hold-at:limit=20`")
    known = match_name("bot", spec.target, host.names("bot"))
    with at(f"bot `{known}`"):
        bots = host.bots(known).items()
        strategies = {
            game: Strategy(bot.strategy, spec.params, prepare=bot.prepare) for game, bot in bots
        }
    fingerprint = _fingerprint(known, spec.params, *host.file_hashes("bot", known))
    return Trusted(_name(name, known, spec), fingerprint, strategies, spec._replace(target=known))


def _described(
    host: Host, folder: Path, spec: Spec, name: str | None, *, trusted: bool
) -> Launched:
    from croupier.bots.bot_file import read_bot_file  # pydantic is slow to import.

    if trusted:
        raise InputError("a bot with a bot.toml always runs in its own process; remove `trusted`")
    said = read_bot_file(folder / "bot.toml")
    with at(folder / "bot.toml"):
        games = tuple(match_name("game", game, host.names("game")) for game in said.games)
    return Launched(
        _name(name, folder.resolve().name, spec),
        _fingerprint(said, spec.params),
        said.run,
        folder.resolve(),
        spec.params,
        build=said.build,
        speaks_lines=said.speaks_lines,
        games=games,
    )


def _python(path: Path, spec: Spec, name: str | None, *, trusted: bool) -> Entrant:
    if os.path.isdir(path):
        file, sources = path / "bot.py", sorted(path.glob("*.py"))
        if not file.is_file():
            raise InputError(f"{path} has no bot.py or bot.toml; add one, or name the bot's file")
    else:
        file, sources = path, [path]
    digests = {source: _digest(source) for source in sources}
    if file.suffix.lower() != ".py":
        raise InputError(f"{path} is not a Python file; give a .py file or a folder with a bot.py")
    name = _name(name, path.stem if file is path else path.resolve().name, spec)
    fingerprint = _fingerprint(list(digests.values()), spec.params)
    if not trusted:
        # -P keeps the bot's folder from shadowing the modules that the SDK imports.
        command = (PYTHON, "-P", "-m", "croupier.sdk", file.resolve().name)
        return Launched(name, fingerprint, command, file.resolve().parent, spec.params, digests)
    try:
        with redirect_stdout(sys.stderr), own_imports(file.resolve().parent):
            strategy = Strategy.from_file(file, spec.params)
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} does not load: {describe(error)}") from error
    strategies = dict.fromkeys(strategy.games or [None], strategy)
    return Trusted(name, fingerprint, strategies, spec._replace(target=str(path.absolute())))


def _name(given: str | None, stem: str, spec: Spec) -> str:
    if given is not None:
        return printable(given + spec.variant)
    params = ",".join(f"{key}={value}" for key, value in spec.params.items())
    return printable(f"{stem}:{params}" if params else stem)


def _fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _digest(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()
