"""The format that a league file chooses, once it has been checked against the file's other keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from croupier.errors import InputError, errors_about
from croupier.plugins.formats import Format
from croupier.plugins.host import Host
from croupier.rules.compose import options_of, resolve_options
from croupier_tournament.formats.planned import Gauntlet, PlannedFormat, RoundRobin
from croupier_tournament.league.file import LeagueKeys


@dataclass(frozen=True)
class FormatChoice:
    """A format's class, and the values of its options."""

    format: type[Format] = RoundRobin
    options: Mapping[str, Any] = field(default_factory=dict)
    """Empty for a planned format, whose settings are keys of the league itself."""

    @property
    def is_planned(self) -> bool:
        """Whether every round is known before play. Otherwise each depends on earlier results."""
        return issubclass(self.format, PlannedFormat)

    @classmethod
    def of(cls, keys: LeagueKeys, host: Host) -> Self:
        """Find the format. An InputError says, in its `about`, which key is at fault."""
        format = host.find("format", keys.format) if keys.format else RoundRobin
        choice = cls(Gauntlet if format is RoundRobin and keys.against else format)
        if choice.format is Gauntlet and not keys.against:
            raise InputError('a gauntlet needs bots to play; add `against = ["staff"]`')
        for key, remedy in _refused_keys(choice).items():
            if getattr(keys, key):
                with errors_about(key):
                    raise InputError(f"format `{choice.format.name}` has no `{key}`; {remedy}")
        if choice.is_planned:
            return choice
        given = keys.format_options | ({"best_of": keys.best_of} if keys.best_of else {})
        with errors_about("format_options" if keys.format_options else "best_of"):
            return cls(format, resolve_options(options_of(format), given))


def _refused_keys(choice: FormatChoice) -> dict[str, str]:
    """Return the keys that make no sense with a format, each with its remedy."""
    if choice.is_planned:
        keys = ("best_of", "seeds", "format_options")
        return dict.fromkeys(keys, 'remove it, or add `format = "knockout"`')
    refused = dict.fromkeys(("against", "repeat_deals"), "remove it")
    if "best_of" not in options_of(choice.format):
        refused["best_of"] = "remove it"
    return refused | {"roster": "keep the season a round robin, and give a later league `qualify`"}
