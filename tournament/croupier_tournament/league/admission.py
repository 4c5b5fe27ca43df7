"""Admitting a league's bots: building and probing them, to find out which can play."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import Entrant, OutputSink, Readiness
from croupier.errors import InputError, errors_at
from croupier.runner.prepare import PreparedBot, prepare_bots
from croupier.text import counted, printable
from croupier_tournament.league import stored_schedule
from croupier_tournament.league.fixed_field import with_walkovers
from croupier_tournament.league.isolation import league_builder
from croupier_tournament.league.load import BotOrigin, League


@contextmanager
def admit_league(
    league: League, output: OutputSink, database: Path | None = None
) -> Iterator[tuple[League, list[Readiness]]]:
    """Build and probe a league's bots, and check that enough can play each ruleset.

    Yield a new League, whose launched bots run from the build cache, and each bot's Readiness in
    the same order. Use that League for play, and not the one that was passed in.
    """
    league = with_walkovers(league)
    # Refuse an impossible field now, because the builds may take a long time.
    with errors_at(league.path):
        names = [bot.name for bot in league.bots]
        for ruleset in league.rulesets:
            stored_schedule.check_field(league, ruleset, names)
    unchecked = [bot for bot in league.bots if bot.name not in league.checked]
    with admit_bots(league, unchecked, output, database) as admitted:
        by_name = {each.bot.name: each for each in admitted}
        prepared = [
            by_name.get(bot.name) or PreparedBot(bot, league.checked[bot.name])
            for bot in league.bots
        ]
        with errors_at(f"{league.path}: `qualify`"):
            prepared = [_as_qualified(league, each) for each in prepared]
        statuses = [readiness for _, readiness in prepared]
        _check_enough_bots(league, statuses)
        yield replace(league, bots=[bot for bot, _ in prepared]), statuses


@contextmanager
def admit_bots(
    league: League, bots: Sequence[Entrant], output: OutputSink, database: Path | None = None
) -> Iterator[list[PreparedBot]]:
    """Build and probe bots as this league does: from the build cache, and in its sandbox.

    The cache is kept beside the database. Without a database, it is deleted when the body ends.
    """
    with league_builder(league, database) as builder:
        with errors_at(league.path):
            prepared = prepare_bots(bots, league.rulesets, league.settings, output, builder)
        yield [
            PreparedBot(bot, absent_if_no_game(readiness, league)) for bot, readiness in prepared
        ]


def _as_qualified(league: League, prepared: PreparedBot) -> PreparedBot:
    """Check that a bot which has qualified can play, and is the version that qualified."""
    bot, readiness = prepared
    if (qualifier := league.qualifiers.get(bot.name)) is None or bot.name in league.withdrawn:
        return prepared
    is_field_fixed = qualifier.has_begun and not league.format.is_planned
    if readiness.absence:
        key = "withdrawn" if is_field_fixed else "without"
        raise InputError(f"bot `{bot.name}` {readiness.absence}; mend that, or put it in `{key}`")
    if qualifier.origin is BotOrigin.SOURCE and bot.fingerprint != qualifier.fingerprint:
        if is_field_fixed:  # Resuming decides whether the change is allowed.
            return prepared
        raise InputError(f"bot `{bot.name}` has changed since it qualified; restore that version")
    return PreparedBot(replace(bot, fingerprint=qualifier.fingerprint), readiness)


def _check_enough_bots(league: League, statuses: list[Readiness]) -> None:
    bots_by_ruleset = {
        each: sum(status.takes_part_in(each) for status in statuses) for each in league.rulesets
    }
    with errors_at(league.path):
        for ruleset, bots in bots_by_ruleset.items():
            if bots < len(ruleset.sides) and league.season is None:
                by_bot = zip(league.bots, statuses, strict=True)
                absent = [
                    f"`{bot.name}` {status.absence}" for bot, status in by_bot if status.absence
                ]
                remedy = f"fix the others: {absent[0]}" if absent else "add bots"
                raise InputError(f"{ruleset} has only {counted(bots, 'bot')} to seat; {remedy}")
        stored_schedule.check_schedule(league, statuses)


def absent_if_no_game(readiness: Readiness, league: League) -> Readiness:
    """Count a bot as absent if it plays none of the league's games."""
    games = sorted({ruleset.game for ruleset in league.rulesets})
    if readiness.absence or any(map(readiness.plays, games)):
        return readiness
    own = printable(", ".join(readiness.games), 100)
    return Readiness(absence=f"plays only {own}, and the league has {', '.join(games)}")
