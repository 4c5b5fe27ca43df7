"""Entrants: bots that have been found and named. Each is in-process, launched or remote."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from croupier.bots.command import Command
from croupier.bots.confinement import Confinement
from croupier.bots.grants import Grants
from croupier.bots.spec import BotSpec
from croupier.bots.strategy import Strategy
from croupier.errors import InputError, describe_error
from croupier.files.reading import read_bytes
from croupier.rules.plugin_module import PluginFile
from croupier.rules.ruleset import RulesetInfo


@dataclass(frozen=True)
class InProcessBot:
    """A bot that runs in the host's process, with no time limit and no sandbox."""

    name: str
    fingerprint: str
    """A hash that changes when the bot does."""
    strategies: Mapping[str | None, Strategy]
    """The bot's strategy for each game. The one under the key None plays any other game."""
    spec: BotSpec | None = None
    """The spec with which a worker process can find the same bot, if there is one."""

    @property
    def games(self) -> tuple[str, ...]:
        """The games that it plays. Empty means all."""
        return () if None in self.strategies else tuple(sorted(map(str, self.strategies)))

    def strategy(self, game: str) -> Strategy:
        """Return the bot's strategy for one of the games that it plays."""
        return self.strategies.get(game) or self.strategies[None]


@dataclass(frozen=True)
class LaunchedBot:
    """A bot whose process the host starts, and which plays over gRPC."""

    name: str
    fingerprint: str
    """A hash that changes when the bot does."""
    command: Command
    """The command that runs the bot from `folder`. Empty for a submission that is not yet read."""
    folder: Path
    params: Mapping[str, object] = field(default_factory=dict)
    digests: Mapping[Path, str] = field(default_factory=dict)
    """The hashes of its source files when it was found."""
    build: tuple[Command, ...] = ()
    speaks_lines: bool = False
    games: tuple[str, ...] = ()
    """The games that its `bot.toml` names. If this is empty, the bot's hello decides."""
    source: Path | None = None
    """The file, folder or archive that the bot came from. None if it was given as a command."""
    confinement: Confinement | None = None
    new_home: bool = False
    """Whether each launch gets an empty home folder even with no confinement."""
    install_failure: str | None = None
    """Why its `requirements.txt` could not be installed, if that was tried."""
    plugin_files: tuple[PluginFile, ...] = field(default=(), repr=False)
    """The single-file plugins that it may read, in order to look ahead."""
    grants: Grants = field(default_factory=Grants)
    resident_bytes: int = field(default=0, compare=False)
    """The memory that it took once it had started, or 0 if it has not been probed."""

    @property
    def commands(self) -> tuple[Command, ...]:
        """The commands that build it, and then the one that runs it."""
        return (*self.build, self.command)

    def check_unchanged(self) -> None:
        """Raise InputError if a source file has been edited, since results would mix two bots."""
        for path, digest in self.digests.items():
            if digest_of(path) != digest:
                raise InputError(f"{path} changed during play; run the command again")


@dataclass(frozen=True)
class RemoteBot:
    """A bot that someone else runs. It connects to the host, and authenticates with a token."""

    name: str
    fingerprint: str = "remote"
    games: tuple[str, ...] = ()
    """Empty, which means all games, because its games are unknown until it connects."""


Entrant: TypeAlias = InProcessBot | LaunchedBot | RemoteBot

OutputSink: TypeAlias = Callable[[str, bytes], None]
"""Takes a launched bot's name and something that it printed. It is called from other threads."""


def is_sandboxed(bot: Entrant) -> bool:
    """Tell whether each process of a prepared bot has a sandbox of its own."""
    return isinstance(bot, LaunchedBot) and bot.confinement is not None and bot.confinement.sandbox


def with_grants(bot: Entrant, grants: Grants) -> Entrant:
    """Give a launched bot its grants. Raise InputError if they are meant for another kind."""
    if not any(grants):
        return bot
    if not isinstance(bot, LaunchedBot):
        raise InputError(
            f"`{bot.name}` runs in Croupier's own process, and only a launched bot can be granted"
            " the network or a variable"
        )
    return replace(bot, grants=grants)


def remembers_deals(bot: Entrant) -> bool:
    """Tell whether a bot can keep what it has seen where no restart makes it forget."""
    return isinstance(bot, RemoteBot) or (isinstance(bot, LaunchedBot) and bot.grants.network)


def versioned(bot: Entrant, rulesets: Iterable[RulesetInfo]) -> Entrant:
    """Add to a registered bot's fingerprint the versions of its play in a league's rulesets.

    Version 1 adds nothing, so a league is unaffected by a change in a game that it does not have.
    """
    if not isinstance(bot, InProcessBot):
        return bot
    played = [each for each in rulesets if Readiness(bot.games).plays(each.game)]
    try:
        versions = {(each.game, int(bot.strategy(each.game).version(each))) for each in played}
    except Exception as error:
        why = describe_error(error)
        raise InputError(f"the `version` of bot `{bot.name}` failed: {why}") from error
    if later := sorted((game, version) for game, version in versions if version != 1):
        return replace(bot, fingerprint=f"{bot.fingerprint}-{fingerprint_of(later)[:8]}")
    return bot


def fingerprint_of(*parts: object) -> str:
    """Return the SHA-256 hash of some JSON-serialisable values, in hexadecimal."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def digest_of(path: Path) -> str:
    """Return the SHA-256 hash of a file's content, in hexadecimal."""
    return hashlib.sha256(read_bytes(path)).hexdigest()


class Readiness(NamedTuple):
    """The result of preparing a bot: which games it plays, or why it cannot play at all."""

    games: tuple[str, ...] = ()
    """The games that it plays. Empty means all."""
    absence: str | None = None
    """Why the bot did not build or start, or None if it did."""
    sits_out: tuple[str, ...] = ()
    """The identities of rulesets that it is kept out of, although it plays their game."""

    def plays(self, game: str) -> bool:
        """Tell whether the bot can be seated at a game."""
        return self.absence is None and (not self.games or game in self.games)

    def takes_part_in(self, ruleset: RulesetInfo) -> bool:
        """Tell whether the bot can be seated at a ruleset."""
        return self.plays(ruleset.game) and ruleset.identity not in self.sits_out
