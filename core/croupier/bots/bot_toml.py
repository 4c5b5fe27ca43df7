"""`bot.toml`, which says how to build and run a bot in any language."""

from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from croupier.bots.command import Command, split_command
from croupier.errors import match_name
from croupier.files.toml_file import Section, Texts, TomlFile


class BotKeys(Section):
    """The schema of `bot.toml`: its keys, with their values as they are written."""

    build: Texts = Field(default=[])
    run: str
    protocol: str = "grpc"
    games: Texts = Field(default=[])


class BotToml(NamedTuple):
    """A parsed `bot.toml`, with its commands split into arguments."""

    build: tuple[Command, ...]
    run: Command
    speaks_lines: bool
    games: tuple[str, ...]


def read_bot_toml(path: Path, shown: str | None = None) -> BotToml:
    """Read a `bot.toml`. Error messages call the file `shown`, or by default give its path."""
    file = TomlFile(path, BotKeys, shown)
    keys = file.parsed
    with file.errors_at("build"):
        build = tuple(split_command(text) for text in keys.build if text)
    with file.errors_at("run"):
        run = split_command(keys.run)
    with file.errors_at("protocol"):
        protocol = match_name("protocol", keys.protocol, ("grpc", "lines"))
    return BotToml(build, run, protocol == "lines", tuple(keys.games))
