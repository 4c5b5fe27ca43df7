"""The one way to get bots ready to play: run their `prepare` hooks, build them, and probe them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple, TypeAlias

from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot, OutputSink, Readiness
from croupier.console.logs import get_logger
from croupier.engine.position import Position, random_step
from croupier.errors import InputError, describe_error, errors_at
from croupier.launch.build import Built, build_in_place
from croupier.launch.diagnosis import GRANT_ADVICE, explain_failed_start
from croupier.launch.sandbox import why_no_sandbox
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.rules import views
from croupier.rules.ruleset import Ruleset
from croupier.rules.size_limits import TooLargeError, check_ruleset_size, check_view_size
from croupier.rules.waits import Choice, Result, Roll
from croupier.runner.bot_output import discard_output
from croupier.runner.event_loop import run_async

Builder: TypeAlias = Callable[[Sequence[LaunchedBot], OutputSink], list[Built]]
"""Builds launched bots, and decides where they run from and how they are confined."""

_DUEL_CONFINEMENT = Confinement(memory_mb=4096)


class PreparedBot(NamedTuple):
    """A bot after preparation, with the games that it can play or the reason that it cannot."""

    bot: Entrant
    readiness: Readiness


def prepare_bots(
    bots: Sequence[Entrant],
    rulesets: Sequence[Ruleset],
    settings: MatchSettings,
    output: OutputSink = discard_output,
    builder: Builder = build_in_place,
) -> list[PreparedBot]:
    """Get bots ready for some rulesets, and return them in the same order.

    A launched bot that does not build or start gets the reason in its `readiness`, so that a league
    can go on without it. An in-process bot whose `prepare` hook fails raises InputError, and so
    does a ruleset that is too large to send to a launched or remote bot that plays it.
    """
    for ruleset in rulesets:
        if ruleset.rank_by == "score" and ruleset.seats > 1:
            require_scores(ruleset)
        run_prepare_hooks(bots, ruleset)
    prepared = [PreparedBot(bot, Readiness(bot.games)) for bot in bots]
    launched = {index: bot for index, bot in enumerate(bots) if isinstance(bot, LaunchedBot)}
    for bot in launched.values():
        with errors_at(f"bot `{bot.name}`"):
            bot.grants.values()
    built = builder(list(launched.values()), output)
    probed = iter(probe_bots([bot for bot, failure in built if not failure], settings, output))
    for index, (bot, failure) in zip(launched, built, strict=True):
        prepared[index] = PreparedBot(bot, Readiness(absence=failure)) if failure else next(probed)
    over_grpc = [readiness for bot, readiness in prepared if not isinstance(bot, InProcessBot)]
    for ruleset in rulesets:
        if any(readiness.plays(ruleset.game) for readiness in over_grpc):
            require_sendable(ruleset)
    return prepared


def require_sendable(ruleset: Ruleset) -> None:
    """Raise InputError if a ruleset, or a seat's first view, is too large to send over gRPC."""
    try:
        check_ruleset_size(ruleset)
        game = ruleset.new_game()
        game.start()
        for seat in range(ruleset.seats):
            check_view_size(views.as_message(game.view(seat)), game.extras(seat))
    except TooLargeError as error:
        raise InputError(f"only in-process bots can play {ruleset}: {error}") from error
    except Exception as error:  # Any other failure voids the matches in which it happens.
        get_logger().debug("cannot measure the first view", error=describe_error(error))


def require_scores(ruleset: Ruleset) -> None:
    """Raise InputError if a match that is played at random ends without scores."""
    rng = Random(0)
    try:
        position = Position.start(ruleset)
        for _ in range(MatchSettings.step_limit):
            if not isinstance(wait := position.waiting, Roll | Choice):
                break
            position = position.after(random_step(wait, rng))
    except Exception as error:  # Such a failure voids the matches in which it happens.
        get_logger().debug("cannot play a trial match", error=describe_error(error))
        return
    if isinstance(position.waiting, Result) and position.waiting.scores is None:
        raise InputError(f"{ruleset} keeps no scores, so bots cannot be ranked by score in it")


def require_ready(prepared: Sequence[PreparedBot], host: Host, game: str) -> list[Entrant]:
    """Return the bots, or raise InputError for the first that cannot play the game."""
    for bot, readiness in prepared:
        is_for_duel = isinstance(bot, LaunchedBot) and bot.confinement is _DUEL_CONFINEMENT
        is_explained = any(
            each in (readiness.absence or "") for each in (GRANT_ADVICE, "parameter `")
        )
        if readiness.absence and is_for_duel and not is_explained:
            raise InputError(
                f"in the sandbox, bot `{bot.name}` {readiness.absence};"
                " if it needs more than the sandbox allows, try --no-sandbox"
            )
        if readiness.absence:
            raise InputError(f"bot `{bot.name}` {readiness.absence}")
        if not readiness.plays(game):
            others = ", ".join(f"`{name}`" for name in host.names("bot", game))
            raise InputError(f"bot `{bot.name}` does not play `{game}`; try {others}")
    return [bot for bot, _ in prepared]


def run_prepare_hooks(bots: Iterable[Entrant], ruleset: Ruleset) -> None:
    """Call the `prepare` hook of each in-process bot. InputError if one cannot play the ruleset."""
    for bot in bots:
        if isinstance(bot, InProcessBot) and Readiness(bot.games).plays(ruleset.game):
            try:
                if prepare := bot.strategy(ruleset.game).prepare:
                    prepare(ruleset)
            except Exception as error:
                why = describe_error(error)
                raise InputError(f"bot `{bot.name}` cannot play {ruleset}: {why}") from error


def build_then_sandbox(bots: Sequence[LaunchedBot], output: OutputSink) -> list[Built]:
    """Build bots in place and have them play in the sandbox, where what they write is not kept."""
    if bots and (why := why_no_sandbox()):
        get_logger().warning("no sandbox: a bot could save a deal's dice for later", why=why)
        return build_then_rehome(bots, output)
    return [
        Built(bot if failure else replace(bot, confinement=_DUEL_CONFINEMENT), failure)
        for bot, failure in build_in_place(bots, output)
    ]


def build_then_rehome(bots: Sequence[LaunchedBot], output: OutputSink) -> list[Built]:
    """Build bots in place and have them play unconfined, but with a new home at each launch."""
    return [
        Built(replace(bot, new_home=True), failure) for bot, failure in build_in_place(bots, output)
    ]


def probe_bots(
    bots: Sequence[LaunchedBot], settings: MatchSettings, output: OutputSink
) -> list[PreparedBot]:
    """Start each built bot, read from its hello which games it plays, and stop it again."""
    if not bots:
        return []
    from croupier.server.launched_bots import Probe, try_starting  # gRPC is slow to import.

    return [
        PreparedBot(
            replace(bot, resident_bytes=probe.resident_bytes), Readiness(bot.games or probe.games)
        )
        if isinstance(probe, Probe)
        else PreparedBot(bot, Readiness(absence=explain_failed_start(bot, probe.detail)))
        for bot, probe in zip(bots, run_async(try_starting(bots, settings, output)), strict=True)
    ]


def warn_of_seed(seed: str | None, bots: Sequence[Entrant | None]) -> None:
    """Warn if the dice come from a typed seed, which a launched bot could guess."""
    if seed is not None and any(isinstance(bot, LaunchedBot) for bot in bots):
        get_logger().warning("a typed seed can be guessed; leave it out unless you trust every bot")
