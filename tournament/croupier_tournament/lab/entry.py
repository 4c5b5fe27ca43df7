"""From what a user gives for a bot to one that is ready for the bench."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from croupier.bots.entrant import Entrant, Trusted, find_entrant
from croupier.bots.spec import parse_specs
from croupier.bots.strategy import Strategy
from croupier.errors import InputError
from croupier.host import Host
from croupier.roll_call import call_roll, prepare_bots
from croupier.ruleset import Ruleset
from croupier.terms import MAX_SECONDS, MIN_SECONDS, Terms
from croupier.text import printable
from croupier_tournament.lab.bench import discard

Given: TypeAlias = str | os.PathLike[str] | Callable[..., Any]
"""A bot as it is typed in a command, or from Python a `choose` function or a class."""


def terms_of(move_seconds: float) -> Terms:
    """Check the one term of play that an experiment lets its user set."""
    if not MIN_SECONDS <= move_seconds <= MAX_SECONDS:
        raise InputError(f"--move-seconds must be from {MIN_SECONDS} to {MAX_SECONDS:,}")
    return Terms(move_seconds=move_seconds)


@contextmanager
def entered(
    host: Host, given: Sequence[Given], ruleset: Ruleset, terms: Terms
) -> Iterator[list[Entrant]]:
    """Find, build and try the bots. InputError if one does not start or cannot play."""
    bots = [_find(host, each) for each in given]
    for bot, attendance in zip(bots, call_roll(bots, terms, discard), strict=True):
        if attendance.absence:
            raise InputError(f"bot `{bot.name}` {attendance.absence}")
        if not attendance.plays(ruleset.game):
            others = ", ".join(f"`{name}`" for name in host.names("bot", ruleset.game))
            raise InputError(f"bot `{bot.name}` does not play `{ruleset.game}`; try {others}")
    prepare_bots(bots, ruleset)
    yield bots


def _find(host: Host, given: Given) -> Entrant:
    if callable(given):
        name, strategy = printable(getattr(given, "__name__", "bot")), Strategy(given, {})
        return Trusted(name, "", dict.fromkeys(strategy.games or [None], strategy))
    spec, *more = parse_specs(os.fspath(given))
    if more:
        raise InputError(f"`{given}` makes several bots, which only a league can; give one value")
    return find_entrant(host, spec)
