"""A bot that has been found and named, and is ready to be given a player."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

from croupier.bots.command import Command
from croupier.bots.confinement import Confinement
from croupier.bots.spec import BotSpec
from croupier.bots.strategy import Strategy
from croupier.errors import InputError
from croupier.files.reading import read_bytes


@dataclass(frozen=True)
class InProcessBot:
    """A bot that runs in the host's process, off the clock."""

    name: str
    fingerprint: str
    """Changes when the bot does."""
    strategies: Mapping[str | None, Strategy]
    """By game. The key None is for every game."""
    spec: BotSpec | None = None
    """What finds it again in another process."""

    @property
    def games(self) -> tuple[str, ...]:
        """The games that it plays. Empty means all."""
        return () if None in self.strategies else tuple(sorted(map(str, self.strategies)))

    def strategy(self, game: str) -> Strategy:
        """Return its code for a game that it plays."""
        return self.strategies.get(game) or self.strategies[None]


@dataclass(frozen=True)
class LaunchedBot:
    """A bot that runs in a process of its own and plays over gRPC."""

    name: str
    fingerprint: str
    """Changes when the bot does."""
    command: Command
    """Run in `folder`. Empty for a submission that has not been read yet."""
    folder: Path
    params: Mapping[str, object] = field(default_factory=dict)
    digests: Mapping[Path, str] = field(default_factory=dict)
    """The hashes of its source files when it was found."""
    build: tuple[Command, ...] = ()
    speaks_lines: bool = False
    games: tuple[str, ...] = ()
    """The games that its `bot.toml` names. Empty leaves it to the bot's hello."""
    source: Path | None = None
    """The file, folder or zip file that it is. None if it is just a command in a folder."""
    confinement: Confinement | None = None

    def check_unchanged(self) -> None:
        """Refuse to go on if the bot was edited, or its results would mix two bots."""
        for path, digest in self.digests.items():
            if digest_of(path) != digest:
                raise InputError(f"{path} changed during play; run the command again")


@dataclass(frozen=True)
class RemoteBot:
    """A bot that someone else runs. It dials in with a token."""

    name: str
    fingerprint: str = "remote"
    games: tuple[str, ...] = ()
    """Nobody knows before it dials in, so it is seated at every game."""


Entrant: TypeAlias = InProcessBot | LaunchedBot | RemoteBot

OutputSink: TypeAlias = Callable[[str, bytes], None]
"""Takes a launched bot's name and something that it printed. It is called from other threads."""


def fingerprint_of(*parts: object) -> str:
    """Hash some plain values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def digest_of(path: Path) -> str:
    """Hash a file."""
    return hashlib.sha256(read_bytes(path)).hexdigest()


class Readiness(NamedTuple):
    """What preparing a bot found out: which games it plays, or why it cannot play at all."""

    games: tuple[str, ...] = ()
    """The games that it plays. Empty means all."""
    absence: str | None = None
    """Why it did not start, if it did not."""

    def plays(self, game: str) -> bool:
        """Tell whether the bot can be seated at a game."""
        return self.absence is None and (not self.games or game in self.games)
