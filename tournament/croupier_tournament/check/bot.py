"""Checking a bot: which rulesets it is given, and under what terms."""

from collections.abc import Sequence

from croupier.bots.entrant import Launched
from croupier.check.game import at_each_seat_count
from croupier.console.logs import get_logger
from croupier.engine.dice import Secret
from croupier.errors import InputError
from croupier.match.settings import Terms
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import LogEnd
from croupier.runner.prepare import prepare_bots
from croupier.text import printable
from croupier_tournament.check.candidate import Candidate, candidate
from croupier_tournament.check.matches import Problem, Trial
from croupier_tournament.check.report import Report
from croupier_tournament.league.load import League


def check_bot(
    host: Host,
    typed: str,
    *,
    league: League | None,
    game: Sequence[Ruleset],
    terms: Terms,
    rounds: int | None,
    seed: str,
) -> Report:
    """Try a bot at a league's rulesets, or at those of one game, or else at all that it plays."""
    log = LogEnd()
    with candidate(host, typed, league, terms, log.add) as entered:
        bot, attendance = entered.bot, entered.attendance
        confinement = bot.confinement if isinstance(bot, Launched) else None
        report = Report(bot.name, terms, sandbox=bool(confinement and confinement.sandbox))
        absence = attendance.absence
        if not absence and not (games := _games(host, entered, league, game)):
            wanted = f"`{game[0].game}`" if game else "any game that is installed"
            absence = f"plays only {printable(', '.join(attendance.games), 100)}, not {wanted}"
        if absence:
            report.absence = Problem("absence", absence, log.lines())
            return report
        report.given_every_game = not (league or game or attendance.games)
        report.start_seconds = entered.time_to_start(terms)
        trial = Trial(host, bot, terms, Secret.new(f"check {seed}"), rounds)
        for rulesets in games:
            get_logger().debug("checking", bot=bot.name, game=rulesets[0].game)
            report.findings.append(trial.of(rulesets))
    return report


def _games(
    host: Host, entered: Candidate, league: League | None, game: Sequence[Ruleset]
) -> list[Sequence[Ruleset]]:
    plays = entered.attendance.plays
    if league:
        return [[ruleset] for ruleset in league.rulesets if plays(ruleset.game)]
    if game:
        games = [game] if plays(game[0].game) else []
    else:
        games = [
            at_each_seat_count(host, id, (), {}, None) for id in filter(plays, host.names("game"))
        ]
    try:
        for rulesets in games:
            for ruleset in rulesets:
                prepare_bots([entered.bot], ruleset)
    except InputError as error:
        raise InputError(f"{error}; narrow the check with --game and --seats") from error
    return games
