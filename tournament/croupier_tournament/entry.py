"""Getting bots ready to play outside a league, where they are built and run where they are."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, Launched, Trusted
from croupier.bots.lookup import find_entrant
from croupier.bots.sandbox import why_no_sandbox
from croupier.bots.spec import parse_spec
from croupier.bots.strategy import Strategy
from croupier.errors import InputError
from croupier.host import Host
from croupier.logs import get_logger
from croupier.roll_call import build_bots, call_roll, prepare_bots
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


def make_ready(
    host: Host, bots: Sequence[Entrant], ruleset: Ruleset, terms: Terms, *, sandbox: bool = False
) -> list[Entrant]:
    """Build and try the bots, and return them. InputError if one does not start or cannot play."""
    prepare_bots(bots, ruleset)
    bots = _sandboxed(bots) if sandbox else bots
    for bot, attendance in zip(bots, call_roll(bots, terms, discard), strict=True):
        if attendance.absence and isinstance(bot, Launched) and bot.confinement is _ROOMY:
            raise InputError(
                f"in the sandbox, bot `{bot.name}` {attendance.absence};"
                " if it needs more than the sandbox allows, try --no-sandbox"
            )
        if attendance.absence:
            raise InputError(f"bot `{bot.name}` {attendance.absence}")
        if not attendance.plays(ruleset.game):
            others = ", ".join(f"`{name}`" for name in host.names("bot", ruleset.game))
            raise InputError(f"bot `{bot.name}` does not play `{ruleset.game}`; try {others}")
    return list(bots)


def _sandboxed(bots: Sequence[Entrant]) -> Sequence[Entrant]:
    """Build the bots, and then confine them, so that nothing that they write outlives a launch."""
    launched = {n: bot for n, bot in enumerate(bots) if isinstance(bot, Launched) and bot.command}
    if not launched:
        return bots
    if why := why_no_sandbox():
        get_logger().warning("no sandbox: a bot could keep notes on a deal for later", why=why)
        return bots
    if failures := build_bots(launched, discard):
        n, failure = min(failures.items())
        raise InputError(f"bot `{bots[n].name}` {failure.absence}")
    confined = {n: replace(bot, build=(), confinement=_ROOMY) for n, bot in launched.items()}
    return [confined.get(n, bot) for n, bot in enumerate(bots)]


def discard(bot: str, output: bytes) -> None:
    """Drop what a launched bot prints."""
