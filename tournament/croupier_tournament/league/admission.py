"""Finding out which of a league's bots can be seated."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import Entrant, OutputSink, Readiness
from croupier.errors import InputError, errors_at
from croupier.runner.prepare import (
    PreparedBot,
    prepare_bots,
)
from croupier.text import counted, printable
from croupier_tournament.league import scheduling
from croupier_tournament.league.isolation import league_builder
from croupier_tournament.league.load import League


@contextmanager
def admit_league(
    league: League, output: OutputSink, database: Path | None = None
) -> Iterator[tuple[League, list[Readiness]]]:
    """Admit a league's bots, and make sure that enough are present for every ruleset.

    Play with the league that this yields, whose bots run from their copies.
    """
    with errors_at(league.path):  # Before the builds, which may take long.
        for ruleset in league.rulesets:
            scheduling.scheduler_for(league, ruleset, [bot.name for bot in league.bots])
    with admit_bots(league, league.bots, output, database) as prepared:
        readinesses = [readiness for _, readiness in prepared]
        _check_enough(league, readinesses)
        yield replace(league, bots=[bot for bot, _ in prepared]), readinesses


@contextmanager
def admit_bots(
    league: League, bots: Sequence[Entrant], output: OutputSink, database: Path | None = None
) -> Iterator[list[PreparedBot]]:
    """Prepare bots as this league does: from copies, and in its sandbox.

    The copies are kept beside the database or, without one, for as long as the body runs.
    """
    with league_builder(league, database) as builder:
        with errors_at(league.path):
            prepared = prepare_bots(bots, league.rulesets, league.settings, output, builder)
        yield [PreparedBot(bot, _with_a_game(readiness, league)) for bot, readiness in prepared]


def _check_enough(league: League, readinesses: list[Readiness]) -> None:
    fields = {each: sum(a.plays(each.game) for a in readinesses) for each in league.rulesets}
    with errors_at(league.path):
        for ruleset, bots in fields.items():
            if bots < ruleset.seats:
                present = zip(league.bots, readinesses, strict=True)
                absent = [f"`{bot.name}` {a.absence}" for bot, a in present if a.absence]
                remedy = f"fix the others: {absent[0]}" if absent else "add bots"
                raise InputError(f"{ruleset} has only {counted(bots, 'bot')} to seat; {remedy}")
        scheduling.check_schedule(league, readinesses)


def _with_a_game(readiness: Readiness, league: League) -> Readiness:
    """Count a bot as absent if it plays none of the league's games."""
    games = sorted({ruleset.game for ruleset in league.rulesets})
    if readiness.absence or any(map(readiness.plays, games)):
        return readiness
    own = printable(", ".join(readiness.games), 100)
    return Readiness(absence=f"plays only {own}, and the league has {', '.join(games)}")
