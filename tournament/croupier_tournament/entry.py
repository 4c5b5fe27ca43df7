"""Getting bots ready to play outside a league, where they are built and run where they are."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, Launched, Trusted, find_entrant
from croupier.bots.sandbox import why_no_sandbox
from croupier.bots.spec import parse_spec
from croupier.bots.strategy import Strategy
from croupier.errors import InputError
from croupier.host import Host
from croupier.logs import get_logger
from croupier.roll_call import call_roll, prepare_bots
from croupier.ruleset import Ruleset
from croupier.terms import Terms
from croupier.text import printable

Given: TypeAlias = str | os.PathLike[str] | Callable[..., Any]
"""A bot as it is typed in a command, or from Python a `choose` function or a class."""

_ROOMY = Confinement(memory_mb=4096)


def find_bot(host: Host, given: Given) -> Entrant:
    """Find one bot."""
    if callable(given):
        name, strategy = printable(getattr(given, "__name__", "bot")), Strategy(given, {})
        return Trusted(name, "", dict.fromkeys(strategy.games or [None], strategy))
    return find_entrant(host, parse_spec(os.fspath(given)))


def make_ready(host: Host, bots: Sequence[Entrant], ruleset: Ruleset, terms: Terms) -> None:
    """Build and try the bots. InputError if one does not start or cannot play."""
    prepare_bots(bots, ruleset)
    for bot, attendance in zip(bots, call_roll(bots, terms, discard), strict=True):
        if attendance.absence:
            raise InputError(f"bot `{bot.name}` {attendance.absence}")
        if not attendance.plays(ruleset.game):
            others = ", ".join(f"`{name}`" for name in host.names("bot", ruleset.game))
            raise InputError(f"bot `{bot.name}` does not play `{ruleset.game}`; try {others}")


def sandboxed(bots: list[Entrant], terms: Terms) -> list[Entrant]:
    """Put bots that are ready in the sandbox, so that nothing that they write outlives a launch."""
    if not any(isinstance(bot, Launched) for bot in bots):
        return bots
    if why := why_no_sandbox():
        get_logger().warning("no sandbox: a bot could keep notes on a deal for later", why=why)
        return bots
    confined = [
        replace(bot, build=(), confinement=_ROOMY) if isinstance(bot, Launched) else bot
        for bot in bots
    ]
    for bot, attendance in zip(confined, call_roll(confined, terms, discard), strict=True):
        if attendance.absence:
            raise InputError(
                f"in the sandbox, bot `{bot.name}` {attendance.absence}; try --no-sandbox"
            )
    return confined


def discard(bot: str, output: bytes) -> None:
    """Drop what a launched bot prints."""
