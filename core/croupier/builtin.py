"""Core's own bots and commands, registered through the same hooks as any other plugin's."""

from croupier import Bot, hookimpl
from croupier.analysis.search import SEARCH
from croupier.cli.check import check_game, check_transcripts
from croupier.cli.connect import connect
from croupier.cli.games import games
from croupier.cli.new import new_bot, new_game, new_rule
from croupier.cli.output import Command, with_clean_stdout
from croupier.cli.plugins import plugins
from croupier.match.turn import choose_at_random


@hookimpl
def register_bots() -> list[Bot]:
    """Register the bots that are not written for one particular game."""
    return [Bot("random", choose_at_random), SEARCH]


@hookimpl
def register_commands() -> dict[str, Command]:
    """Register the commands that need no league."""
    commands: dict[str, Command] = {
        "games": games,
        "new bot": new_bot,
        "new rule": new_rule,
        "new game": new_game,
        "connect": connect,
        "plugins": plugins,
        "check game": check_game,
        "check transcripts": check_transcripts,
    }
    return with_clean_stdout(commands)
