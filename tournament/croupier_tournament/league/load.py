"""Loading a league file, and resolving the plugins, games and bots that it names."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from croupier.bots.command import split_command
from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, LaunchedBot, Readiness, RemoteBot, versioned, with_grants
from croupier.bots.grants import Grants
from croupier.bots.lookup import command_entrant, find_entrant, path_of, submitted_entrant
from croupier.bots.spec import parse_specs
from croupier.errors import InputError, match_name
from croupier.files.validation import Location
from croupier.launch.native import VENV_PYTHON
from croupier.launch.toolchains import find_python, toolchain_of
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.rules.plugin_module import PluginFile
from croupier.rules.ruleset import Ruleset
from croupier_tournament.league.earlier_rules import as_stored
from croupier_tournament.league.file import BotSection, LeagueFile, LeagueKeys
from croupier_tournament.league.format_choice import FormatChoice
from croupier_tournament.league.season_terms import SeasonTerms
from croupier_tournament.league.submissions import find_submissions, own_path
from croupier_tournament.store.paths import default_database, season_database

MAX_BOTS = 1000
_RULES_KEYS = ("plugins", "public_plugins", "game")


class NotApplied(NamedTuple):
    """A key of a league file that this machine cannot honour."""

    key: str
    reason: str

    def __str__(self) -> str:
        return f"The league's `{self.key}` was not applied: {self.reason}."


class Qualification(NamedTuple):
    """The key `qualify`: which database the bots come from, how many, and which are passed over."""

    database: Path
    top: int
    without: list[str]

    def as_json(self) -> list[object]:
        """Return what is stored, to tell later whether the key has been changed."""
        return [self.database.name, self.top, self.without]


class BotOrigin(Enum):
    """Where the code of a bot that has qualified comes from."""

    SOURCE = auto()
    """It is found as any other bot is, so its fingerprint must be checked."""
    BUILT_COPY = auto()
    """It runs from the earlier league's build cache."""
    UPLOAD = auto()
    """It is built again from a season's database, and keeps the fingerprint that it had there."""


class Qualifier(NamedTuple):
    """What a bot brings with it from an earlier league."""

    fingerprint: str
    origin: BotOrigin
    token_hash: str | None
    ratings: Mapping[str, float]
    """Its rating there, by the identity of each of this league's rulesets that has one."""
    has_begun: bool
    """Whether this league has played a match, and so keeps its field."""


@dataclass(frozen=True)
class League:
    """A loaded league file: the rulesets, the bots, and how often and how they are to play."""

    path: Path
    name: str
    meetings: int
    seed: str | None
    settings: MatchSettings
    rulesets: list[Ruleset]
    bots: list[Entrant]
    """In order of name, so that their order in the file changes nothing."""
    against: frozenset[str]
    """The names of the bots that everyone else plays. Empty in a round robin."""
    repeat_deals: bool
    confinement: Confinement = field(default_factory=Confinement)
    """The confinement that the file asks for. `isolation` checks that a sandbox is available."""
    needs_sandbox: bool = False
    """Whether a missing sandbox is an error, and not just a warning."""
    public_plugins: tuple[PluginFile, ...] = ()
    """The only plugin files that its launched bots are given."""
    not_applied: tuple[NotApplied, ...] = ()
    """The settings that were passed over, if the file was loaded `at_home`."""
    season: SeasonTerms | None = None
    """None unless the file has a `roster`."""
    checked: Mapping[str, Readiness] = field(default_factory=dict)
    """The bots that are already built, confined and checked, by name. A season's teams are."""
    is_final: bool = False
    """Whether it is a season's final, whose database keeps no code because it may be shared."""
    format: FormatChoice = field(default_factory=FormatChoice)
    seeds: tuple[str, ...] = ()
    """The names of the first seeds, as they were typed."""
    withdrawn: tuple[str, ...] = ()
    """The names of the bots that forfeit the rest of a league whose field is fixed."""
    qualification: Qualification | None = None
    qualifiers: Mapping[str, Qualifier] = field(default_factory=dict)
    """The bots that have qualified, by name and best first. `with_qualifiers` finds them."""

    @property
    def has_remote_bots(self) -> bool:
        """Whether the league has to be served."""
        return any(isinstance(bot, RemoteBot) for bot in self.bots)


class _MachineNeeds:
    """Handles a setting that needs something of the machine, such as a program or a plugin."""

    def __init__(self, file: LeagueFile, *, at_home: bool) -> None:
        self._file = file
        self._at_home = at_home
        self.not_applied: list[NotApplied] = []

    @contextmanager
    def of(self, key: str, *place: int) -> Iterator[None]:
        """Raise an InputError from the body with its line or, at home, note it and go on."""
        try:
            yield
        except InputError as error:
            if not self._at_home:
                section: Location = (key, *place) if place or not error.about else ()
                with self._file.errors_at(*section, *error.about):
                    raise
            # The remedy that follows the semicolon is meant for the organiser.
            self.not_applied.append(NotApplied(key, str(error).partition("; ")[0]))


def load_league(
    path: Path,
    host: Host,
    db: str | Path | None = None,
    *,
    with_bots: bool = True,
    at_home: bool = False,
) -> League:
    """Read a league file, and add its plugins to the host.

    `db` is its database, if that is not the default. A league keeps the rules that it began with.

    `at_home` is for a machine other than the league's. There, a missing Python, toolchain, plugin
    or game is listed in `not_applied`, and is no error as long as one game is left.
    """
    file = LeagueFile(path, LeagueKeys)
    keys, needs = file.parsed, _MachineNeeds(file, at_home=at_home)
    _add_plugins(file, host, needs, "plugins")
    public_plugins = _add_plugins(file, host, needs, "public_plugins")
    settings = MatchSettings(
        **{each.name: getattr(keys, each.name) for each in fields(MatchSettings)}
    )
    confinement = _confinement(file, needs)
    database = season_database(path) if keys.roster else Path(db or default_database(path))
    if not (rulesets := _rulesets(file, host, needs, database)):
        reasons = [each.reason for each in needs.not_applied if each.key in _RULES_KEYS]
        raise InputError(
            f"{path}: none of its games can be played here: {'; '.join(reasons[:2])};"
            " ask the organiser for its plugins"
        )
    found = _bots(file, host, confinement) if with_bots else []
    bots = [versioned(bot, rulesets) for bot in found]
    name, format = keys.name or "league", FormatChoice()
    with needs.of("format"):
        format = FormatChoice.of(keys, host)
    return League(
        path=path,
        name=name,
        meetings=keys.meetings,
        seed=keys.seed,
        settings=settings,
        rulesets=rulesets,
        bots=bots,
        against=_against(file, bots) if with_bots else frozenset(),
        repeat_deals=keys.repeat_deals,
        confinement=confinement,
        needs_sandbox=keys.sandbox == "required",
        public_plugins=public_plugins,
        not_applied=tuple(needs.not_applied),
        season=SeasonTerms.of(file, rulesets, None if at_home else bots) if keys.roster else None,
        format=format,
        seeds=tuple(keys.seeds),
        withdrawn=tuple(keys.withdrawn),
        qualification=_qualification(file),
    )


def _add_plugins(
    file: LeagueFile, host: Host, needs: _MachineNeeds, key: str
) -> tuple[PluginFile, ...]:
    """Add the plugin files that a key lists to the host, and return those that have loaded."""
    loaded = []
    for typed in getattr(file.parsed, key):
        with needs.of(key):
            if (plugin := host.add_file(file.path_to(typed))).error:
                raise InputError(f"plugin {typed} does not load: {plugin.error}")
            loaded.append(PluginFile(plugin.name, plugin.source or b""))
    return tuple(loaded)


def _qualification(file: LeagueFile) -> Qualification | None:
    if (keys := file.parsed.qualify) is None:
        return None
    with file.errors_at("qualify"):
        return Qualification(file.path_to(keys.database), keys.top, keys.without)


def _confinement(file: LeagueFile, needs: _MachineNeeds) -> Confinement:
    keys, toolchains, python, hidden = file.parsed, [], None, set()
    for typed in keys.toolchains:
        with needs.of("toolchains"):
            if not os.path.exists(path := file.path_to(typed).absolute()):
                raise InputError(f"there is no {path}; check the path")
            toolchains.append(path)
    if keys.python:
        with needs.of("python"):
            python = find_python(_program(file, keys.python)).executable
    for typed in (*keys.plugins, *keys.public_plugins):
        with suppress(InputError):  # It was reported when the plugins were loaded.
            hidden.add(file.path_to(typed).resolve())
    return Confinement(
        sandbox=keys.sandbox != "off",
        python=python,
        memory_mb=keys.memory_mb,
        threads=keys.threads,
        build_seconds=keys.build_seconds,
        build_network=keys.build_network,
        toolchains=tuple(toolchains),
        hidden=frozenset(hidden),
    )


def _program(file: LeagueFile, typed: str) -> str:
    """Resolve the `python` key: a name on the PATH, a path, or a virtual environment."""
    path = file.path_to(typed).absolute()
    if os.path.isdir(path):
        return str(path / VENV_PYTHON)
    return str(path) if os.path.exists(path) else typed


def _against(file: LeagueFile, bots: list[Entrant]) -> frozenset[str]:
    """Return the names of the bots that match the names or glob patterns in `against`."""
    names, staff = [bot.name for bot in bots], set()
    for pattern in file.parsed.against:
        with file.errors_at("against"):
            matching = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            staff.update(matching or [match_name("bot", pattern, names)])
    return frozenset(staff)


def _rulesets(file: LeagueFile, host: Host, needs: _MachineNeeds, database: Path) -> list[Ruleset]:
    rulesets: dict[str, Ruleset] = {}
    for index, section in enumerate(file.parsed.game):
        with needs.of("game", index):
            ruleset = host.ruleset(
                section.id, section.rules, section.options, section.seats, rank_by=section.rank_by
            )
            ruleset = as_stored(ruleset, section.options, host, database)
            if rulesets.setdefault(ruleset.identity, ruleset) is not ruleset:
                raise InputError(f"{ruleset} is listed twice; remove one, and raise `meetings`")
    return list(rulesets.values())


def _bots(file: LeagueFile, host: Host, confinement: Confinement) -> list[Entrant]:
    bots: dict[str, Entrant] = {}
    for index, section in enumerate(file.parsed.bot):
        if section.run is not None:
            found: list[Entrant] = [_command(file, index, confinement)]
        else:
            with file.errors_at("bot", index, "use"):
                found = _entrants(section, file, host)
        with file.errors_at("bot", index, "network" if section.network else "env"):
            found = [with_grants(bot, Grants(section.network, tuple(section.env))) for bot in found]
        for bot in found:
            if bots.setdefault(bot.name, bot) is not bot:
                with file.errors_at("bot", index, "name"):
                    raise InputError(f"two bots are called `{bot.name}`; give each its own `name`")
        _check_count(file, len(bots))
    with file.errors_at("bots"):
        taken = {file.path.resolve(), *confinement.hidden, *map(own_path, bots.values())}
        bots |= find_submissions(file.path.parent, file.parsed.bots, taken, bots.keys(), MAX_BOTS)
    _check_count(file, len(bots))
    return [bots[name] for name in sorted(bots)]


def _check_count(file: LeagueFile, bots: int) -> None:
    if bots > MAX_BOTS:
        raise InputError(f"{file.path}: more than the limit of {MAX_BOTS:,} bots; enter fewer")


def _entrants(section: BotSection, file: LeagueFile, host: Host) -> list[Entrant]:
    if section.use is None:
        return [RemoteBot(str(section.name))]
    base, specs = file.path.parent, parse_specs(section.use)
    if not section.trusted and (path := path_of(host, specs[0], base)) and os.path.exists(path):
        return [submitted_entrant(path, spec, section.name) for spec in specs]
    return [find_entrant(host, spec, section.name, base, trusted=section.trusted) for spec in specs]


def _command(file: LeagueFile, index: int, confinement: Confinement) -> LaunchedBot:
    """Make the bot of a `[[bot]]` section that has a `run` command."""
    section = file.parsed.bot[index]
    with file.errors_at("bot", index, "run"):
        run = split_command(str(section.run))
    with file.errors_at("bot", index, "build"):
        build = tuple(map(split_command, filter(None, section.build)))
    with file.errors_at("bot", index, "dir"):
        bot = command_entrant(str(section.name), run, file.path_to(section.dir or "."), build)
    # The organiser wrote these commands, so it is safe to make the programs that they name visible
    # in the sandbox.
    commands = (bot.command, *bot.build)
    named = [path for words in commands if words[0][0] != "." for path in toolchain_of(words[0])]
    if (script := own_path(bot)) and not script.is_relative_to(bot.folder):
        named.append(script)
    toolchains = (*confinement.toolchains, *named)
    return replace(bot, confinement=replace(confinement, toolchains=toolchains))
