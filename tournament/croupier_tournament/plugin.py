"""The tournament's hooks."""

from collections.abc import Callable

from croupier import hookimpl
from croupier_tournament.checker import commands as checker
from croupier_tournament.commands import league, play, prepare, replay, run, serve
from croupier_tournament.lab import commands as lab
from croupier_tournament.publish import commands as publish
from croupier_tournament.review.command import review
from croupier_tournament.web.commands import report, web


@hookimpl
def register_commands() -> dict[str, Callable[..., None]]:
    """Bring the commands that play matches or read them back."""
    return {
        "play": play.play,
        "serve": serve.serve,
        "new league": prepare.new_league,
        "league plan": prepare.plan,
        "league run": run.run,
        "league standings": publish.standings,
        "league handback": publish.handback,
        "league close": league.close,
        "replay list": replay.list_matches,
        "replay show": replay.show,
        "replay verify": replay.verify,
        "replay export": replay.export,
        "replay ask": checker.ask,
        "check bot": checker.check_bot,
        "review": review,
        "duel": lab.duel,
        "balance": lab.balance,
        "report": report,
        "web": web,
    }
