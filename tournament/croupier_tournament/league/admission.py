"""Finding out which of a league's bots can be seated."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink
from croupier.errors import InputError, errors_at, match_name
from croupier.runner.prepare import Readiness, call_roll, run_prepare_hooks
from croupier.text import counted, printable
from croupier_tournament.league import scheduling
from croupier_tournament.league.isolation import in_custody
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
    with admit_bots(league, league.bots, output, database) as (bots, readinesses):
        _check_enough(league, readinesses)
        yield replace(league, bots=bots), readinesses


@contextmanager
def admit_bots(
    league: League, bots: Sequence[Entrant], output: OutputSink, database: Path | None = None
) -> Iterator[tuple[list[Entrant], list[Readiness]]]:
    """Copy, build and start each bot once, as this league does.

    The copies are kept beside the database or, without one, for as long as the body runs.
    """
    with errors_at(league.path):
        for ruleset in league.rulesets:
            run_prepare_hooks(bots, ruleset)
    with in_custody(league, bots, output, database) as held:
        admitted = [_with_games_spelt_out(bot, league) for bot, _ in held]
        ready = [bot for bot, (_, failure) in zip(admitted, held, strict=True) if not failure]
        with errors_at(league.path):
            heard = iter(call_roll(ready, league.settings, output))
        readinesses = [
            Readiness(absence=failure) if failure else _with_a_game(next(heard), league)
            for _, failure in held
        ]
        yield admitted, readinesses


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


def _with_games_spelt_out(bot: Entrant, league: League) -> Entrant:
    """Read `Liar's Dice` in a bot.toml as the league's `liars-dice`."""
    if not isinstance(bot, LaunchedBot):
        return bot
    games = list(bot.games)
    for index, typed in enumerate(games):
        with suppress(InputError):
            games[index] = match_name("game", typed, {each.game for each in league.rulesets})
    return replace(bot, games=tuple(games))


def _with_a_game(readiness: Readiness, league: League) -> Readiness:
    """Count a bot as absent if it plays none of the league's games."""
    games = sorted({ruleset.game for ruleset in league.rulesets})
    if readiness.absence or any(map(readiness.plays, games)):
        return readiness
    own = printable(", ".join(readiness.games), 100)
    return Readiness(absence=f"plays only {own}, and the league has {', '.join(games)}")
