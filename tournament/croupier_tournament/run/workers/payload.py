"""The payload: a Lineup in a form that can be sent to another process or another machine."""

import io
import secrets
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeAlias

from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier_tournament.run.lineup import Lineup

MAX_PAYLOAD_BYTES = 2**30


class _InProcessBotSpec(NamedTuple):
    """An in-process bot. Its code cannot be pickled, so the worker looks it up again."""

    name: str
    fingerprint: str
    spec: BotSpec


_SendableBot: TypeAlias = LaunchedBot | InProcessBot | _InProcessBotSpec


@dataclass(frozen=True)
class Payload:
    """A picklable description of a Lineup, from which a worker rebuilds it.

    It holds the league's secret, so send it only to workers that you trust.
    """

    installed: dict[str, str]
    """The version of each installed plugin."""
    plugin_files: dict[Path, str]
    """Each single-file plugin's hash."""
    recipes: dict[int, tuple[Any, ...]]
    """The arguments of `Host.ruleset` for each ruleset, by id."""
    bots: dict[int, _SendableBot]
    key: bytes
    """The bytes of the league's secret."""
    settings: MatchSettings
    archives: dict[Path, bytes] = field(default_factory=dict)
    """Tar archives of the plugin files and the bots, for a worker that does not share our disk."""
    id: str = field(default_factory=secrets.token_hex)

    @classmethod
    def of(cls, lineup: Lineup, host: Host) -> Self:
        """Describe a lineup for a worker on this machine."""
        files = [each for each in host.files if not each.error]
        return cls(
            installed=_installed(host),
            plugin_files={Path(each.origin): each.version for each in files},
            recipes={
                id: (each.game, each.rules, each.options, each.seats, each.rank_by)
                for id, each in lineup.rulesets.items()
            },
            bots={id: _sendable(bot) for id, bot in lineup.bots.items()},
            key=lineup.secret.key,
            settings=lineup.settings,
        )

    def with_files(self) -> Self:
        """Return a copy that also carries the plugins' and bots' files, for another machine."""
        paths = [*self.plugin_files, *filter(None, map(_path_of, self.bots.values()))]
        archives: dict[Path, bytes] = {}
        for path in dict.fromkeys(paths):
            archives[path] = _archive(path, MAX_PAYLOAD_BYTES - sum(map(len, archives.values())))
        return replace(self, archives=archives)

    def open(self, folder: Path) -> Lineup:
        """Rebuild the lineup on a worker, unpacking any archives into `folder`.

        Raise InputError if a plugin or an in-process bot differs from the coordinator's.
        """
        host = Host()
        check_versions(self.installed, _installed(host))
        unpacked = {}
        for number, (path, archive) in enumerate(self.archives.items()):
            with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
                tar.extraction_filter = getattr(tarfile, "tar_filter", None)  # From Python 3.11.4.
                tar.extractall(folder / str(number))
            unpacked[path] = folder / str(number) / path.name
        for path, version in self.plugin_files.items():
            plugin = host.add_file(unpacked.get(path, path))
            if plugin.version != version:
                raise InputError(f"{path} changed during play; run the command again")
            if plugin.error:
                raise InputError(f"plugin {path.name} does not load on a worker: {plugin.error}")
        rulesets = {
            id: host.ruleset(*given, rank_by=by, recorded=True)
            for id, (*given, by) in self.recipes.items()
        }
        bots = {id: _restore_bot(bot, host, unpacked) for id, bot in self.bots.items()}
        return Lineup(Secret(self.key), rulesets, bots, self.settings)


def installed_versions() -> dict[str, str]:
    """Return the version of each plugin that is installed here."""
    return _installed(Host())


def check_versions(ours: Mapping[str, str], theirs: Mapping[str, str]) -> None:
    """Raise InputError unless a worker has each of our plugins, at the same version."""
    for name, version in ours.items():
        if theirs.get(name) != version:
            has = f"version {theirs[name]}" if name in theirs else "no working copy"
            raise InputError(f"it has {has} of plugin `{name}`; install {version} there")


def _installed(host: Host) -> dict[str, str]:
    return {p.name: p.version for p in host.plugins if p.source is None and not p.error}


def _sendable(bot: Entrant) -> _SendableBot:
    if isinstance(bot, LaunchedBot):
        return bot
    assert isinstance(bot, InProcessBot)
    if bot.spec is None:  # It stands in for a withdrawn bot, and its code is Croupier's own.
        return bot
    return _InProcessBotSpec(bot.name, bot.fingerprint, bot.spec)


def _path_of(bot: _SendableBot) -> Path | None:
    if isinstance(bot, LaunchedBot):
        return bot.folder
    path = Path(bot.spec.target if bot.spec else "")
    return path if path.is_absolute() else None


def _archive(path: Path, max_bytes: int) -> bytes:
    """Pack a folder, or a Python file and the Python files beside it, which it may import."""
    packed = io.BytesIO()

    def check_size(member: tarfile.TarInfo) -> tarfile.TarInfo:
        if packed.tell() + member.size > max_bytes:
            raise InputError(
                f"{path}: the bots' files are over the {MAX_PAYLOAD_BYTES:,} bytes that can be"
                " sent; use --workers instead"
            )
        return member

    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as tar:
        for member in [path] if path.is_dir() else {path, *path.parent.glob("*.py")}:
            tar.add(member.resolve(), member.name, filter=check_size)
    return packed.getvalue()


def _restore_bot(bot: _SendableBot, host: Host, unpacked: Mapping[Path, Path]) -> Entrant:
    """Rebuild a bot on a worker. `unpacked` maps original paths to their unpacked copies."""
    if isinstance(bot, InProcessBot):
        return bot
    new_path = unpacked.get(_path_of(bot) or Path())
    if isinstance(bot, LaunchedBot):
        return replace(bot, folder=new_path, digests={}) if new_path else bot
    spec = bot.spec._replace(target=str(new_path)) if new_path else bot.spec
    found = find_entrant(host, spec, trusted=True)
    if not bot.fingerprint.startswith(found.fingerprint):  # Versions may follow the hash.
        raise InputError(f"bot `{bot.name}` changed during play; run the command again")
    return replace(found, name=bot.name)
