"""A league with every name in its file looked up."""

from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path

from croupier.bots.entrant import Entrant, Remote, command_entrant, find_entrant
from croupier.bots.spec import parse_specs
from croupier.errors import InputError, match_name
from croupier.host import Host
from croupier.ruleset import Ruleset
from croupier.terms import Terms
from croupier_tournament.league_file import BotSection, LeagueFile, Settings

MAX_BOTS = 1000


@dataclass(frozen=True)
class League:
    """What is to be played, by whom, and how often."""

    path: Path
    name: str
    meetings: int
    seed: str | None
    terms: Terms
    rulesets: list[Ruleset]
    bots: list[Entrant]
    """In order of name, so that their order in the file changes nothing."""
    against: frozenset[str]
    """The names of the bots that everyone else plays. Empty in a round robin."""
    repeat_deals: bool


def load_league(path: Path, host: Host) -> League:
    """Read a league file, and add its plugins to the host."""
    file = LeagueFile(path, Settings)
    settings = file.settings
    for typed in settings.plugins:
        with file.at("plugins"):
            if error := host.add_file(file.path_to(typed)).error:
                raise InputError(f"plugin {typed} does not load: {error}")
    terms = Terms(**{field.name: getattr(settings, field.name) for field in fields(Terms)})
    rulesets, bots = _rulesets(file, host), _bots(file, host)
    name = settings.name or "league"
    return League(
        path=path,
        name=name,
        meetings=settings.meetings,
        seed=settings.seed,
        terms=terms,
        rulesets=rulesets,
        bots=bots,
        against=_against(file, bots),
        repeat_deals=settings.repeat_deals,
    )


def _against(file: LeagueFile, bots: list[Entrant]) -> frozenset[str]:
    names, staff = [bot.name for bot in bots], set()
    for pattern in file.settings.against:
        with file.at("against"):
            fitting = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            staff.update(fitting or [match_name("bot", pattern, names)])
    return frozenset(staff)


def _rulesets(file: LeagueFile, host: Host) -> list[Ruleset]:
    rulesets: dict[str, Ruleset] = {}
    for index, section in enumerate(file.settings.game):
        try:
            ruleset = host.ruleset(section.id, section.rules, section.options, section.seats)
        except InputError as error:
            with file.at("game", index, *error.about):
                raise
        if rulesets.setdefault(ruleset.recipe, ruleset) is not ruleset:
            with file.at("game", index):
                raise InputError(f"{ruleset} is listed twice; remove one, and raise `meetings`")
    return list(rulesets.values())


def _bots(file: LeagueFile, host: Host) -> list[Entrant]:
    bots: dict[str, Entrant] = {}
    for index, section in enumerate(file.settings.bot):
        with file.at("bot", index, "run" if section.use is None else "use"):
            found = _entrants(section, file, host)
        for bot in found:
            if bots.setdefault(bot.name, bot) is not bot:
                with file.at("bot", index, "name"):
                    raise InputError(f"two bots are called `{bot.name}`; give each its own `name`")
        if len(bots) > MAX_BOTS:
            raise InputError(f"{file.path}: more than the limit of {MAX_BOTS:,} bots; enter fewer")
    return [bots[name] for name in sorted(bots)]


def _entrants(section: BotSection, file: LeagueFile, host: Host) -> list[Entrant]:
    if section.remote:
        return [Remote(str(section.name))]
    if section.use is None:
        assert section.name is not None
        assert section.run is not None
        return [command_entrant(section.name, section.run, file.path_to(section.dir or "."))]
    return [
        find_entrant(host, spec, section.name, file.path.parent, trusted=section.trusted)
        for spec in parse_specs(section.use)
    ]
