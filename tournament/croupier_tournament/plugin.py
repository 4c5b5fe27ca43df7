"""The tournament's hook implementations."""

from croupier import Format, hookimpl
from croupier.cli.output import Command, with_clean_stdout
from croupier_tournament.cli import (
    check,
    lab,
    league,
    learn,
    play,
    replay,
    results,
    review,
    season,
    season_records,
    serve,
    submit,
    tune,
    web,
)
from croupier_tournament.formats.knockout import Knockout
from croupier_tournament.formats.planned import Gauntlet, RoundRobin


@hookimpl
def register_formats() -> list[type[Format]]:
    """Register the formats that come with Croupier."""
    return [RoundRobin, Gauntlet, Knockout]


@hookimpl
def register_commands() -> dict[str, Command]:
    """Register the commands that play matches or read stored ones."""
    commands: dict[str, Command] = {
        "play": play.play,
        "serve": serve.serve,
        "submit": submit.submit,
        "new league": league.new_league,
        "league plan": league.plan,
        "league run": league.run,
        "league standings": results.standings,
        "league handback": results.handback,
        "league close": league.close,
        "season serve": season.serve,
        "season import": season.import_,
        "season token": season.token,
        "season withdraw": season.withdraw,
        "season final": season.final,
        "season history": season_records.history,
        "season backup": season_records.backup,
        "season restore": season_records.restore,
        "replay list": replay.list_matches,
        "replay show": replay.show,
        "replay verify": replay.verify,
        "replay export": replay.export,
        "replay ask": check.ask,
        "check bot": check.check,
        "review": review.review,
        "duel": lab.duel,
        "balance": lab.balance,
        "learn": learn.learn,
        "tune": tune.tune,
        "report": web.report,
        "web": web.web,
    }
    return with_clean_stdout(commands)
