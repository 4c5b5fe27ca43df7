"""Finding out, before any match, which bots start and what they play."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from croupier.bots.command import Command
from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot, OutputSink
from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error
from croupier.launch.build import build
from croupier.launch.sandbox import why_no_sandbox
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import discard_output

_ZIPPED = "is a zip file, which only a league unpacks; name the unpacked folder"


class Readiness(NamedTuple):
    """One bot's answer to the roll call."""

    games: tuple[str, ...] = ()
    """The games that it plays. Empty means all."""
    absence: str | None = None
    """Why it did not start, if it did not."""

    def plays(self, game: str) -> bool:
        """Tell whether the bot can be seated at a game."""
        return self.absence is None and (not self.games or game in self.games)


def call_roll(
    bots: Sequence[Entrant], settings: MatchSettings, output: OutputSink
) -> list[Readiness]:
    """Build each launched bot, start it, hear its hello, and stop it again."""
    launched = {n: bot for n, bot in enumerate(bots) if isinstance(bot, LaunchedBot)}
    heard = {n: Readiness(absence=_ZIPPED) for n, bot in launched.items() if not bot.command}
    heard |= build_bots(launched, output)
    if built := {n: bot for n, bot in launched.items() if n not in heard}:
        from croupier.server.launched_bots import try_starting  # gRPC is slow to import.

        hellos = asyncio.run(try_starting(list(built.values()), settings, output))
        for (n, bot), each in zip(built.items(), hellos, strict=True):
            if isinstance(each, tuple):
                heard[n] = Readiness(bot.games or each)
            else:
                heard[n] = Readiness(absence=each.detail)
    return [heard.get(n) or Readiness(bot.games) for n, bot in enumerate(bots)]


def build_bots(bots: dict[int, LaunchedBot], output: OutputSink) -> dict[int, Readiness]:
    """Build each folder once, and return the bots that failed."""
    failures: dict[tuple[Path, tuple[Command, ...]], str | None] = {}
    for bot in bots.values():
        if bot.build and (bot.folder, bot.build) not in failures:
            get_logger().info("building", bot=bot.name)
            failures[bot.folder, bot.build] = build(bot, partial(output, bot.name))
    return {
        n: Readiness(absence=failure)
        for n, bot in bots.items()
        if (failure := failures.get((bot.folder, bot.build)))
    }


def run_prepare_hooks(bots: Iterable[Entrant | None], ruleset: Ruleset) -> None:
    """Let registered bots get ready for a ruleset. InputError if one of them cannot play it."""
    for bot in bots:
        if isinstance(bot, InProcessBot) and Readiness(bot.games).plays(ruleset.game):
            try:
                if prepare := bot.strategy(ruleset.game).prepare:
                    prepare(ruleset)
            except Exception as error:
                why = describe_error(error)
                raise InputError(f"bot `{bot.name}` cannot play {ruleset}: {why}") from error


def warn_of_seed(seed: str | None, bots: Sequence[Entrant | None]) -> None:
    """Warn if the dice come from a typed seed and a bot is not trusted."""
    if seed is not None and any(isinstance(bot, LaunchedBot) for bot in bots):
        get_logger().warning("a typed seed can be guessed; leave it out unless you trust every bot")


_ROOMY = Confinement(memory_mb=4096)


def make_ready(
    host: Host,
    bots: Sequence[Entrant],
    ruleset: Ruleset,
    settings: MatchSettings,
    *,
    sandbox: bool = False,
) -> list[Entrant]:
    """Build and try the bots, and return them. InputError if one does not start or cannot play."""
    run_prepare_hooks(bots, ruleset)
    bots = _sandboxed(bots) if sandbox else bots
    for bot, readiness in zip(bots, call_roll(bots, settings, discard_output), strict=True):
        if readiness.absence and isinstance(bot, LaunchedBot) and bot.confinement is _ROOMY:
            raise InputError(
                f"in the sandbox, bot `{bot.name}` {readiness.absence};"
                " if it needs more than the sandbox allows, try --no-sandbox"
            )
        if readiness.absence:
            raise InputError(f"bot `{bot.name}` {readiness.absence}")
        if not readiness.plays(ruleset.game):
            others = ", ".join(f"`{name}`" for name in host.names("bot", ruleset.game))
            raise InputError(f"bot `{bot.name}` does not play `{ruleset.game}`; try {others}")
    return list(bots)


def _sandboxed(bots: Sequence[Entrant]) -> Sequence[Entrant]:
    """Build the bots, and then confine them, so that nothing that they write outlives a launch."""
    launched = {
        n: bot for n, bot in enumerate(bots) if isinstance(bot, LaunchedBot) and bot.command
    }
    if not launched:
        return bots
    if why := why_no_sandbox():
        get_logger().warning("no sandbox: a bot could keep notes on a deal for later", why=why)
        return bots
    if failures := build_bots(launched, discard_output):
        n, failure = min(failures.items())
        raise InputError(f"bot `{bots[n].name}` {failure.absence}")
    confined = {n: replace(bot, build=(), confinement=_ROOMY) for n, bot in launched.items()}
    return [confined.get(n, bot) for n, bot in enumerate(bots)]
