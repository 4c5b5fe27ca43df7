"""A bot that is built and started once, by itself or as a league would."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink, RemoteBot
from croupier.bots.lookup import find_entrant, path_of, submitted_entrant
from croupier.bots.spec import parse_spec
from croupier.errors import InputError
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.runner.bot_output import discard_output
from croupier.runner.prepare import Readiness, call_roll
from croupier_tournament.league.admission import admit_bots
from croupier_tournament.league.load import League, load_league


@dataclass(frozen=True)
class Candidate:
    """A bot, and its answer to the roll call."""

    bot: Entrant
    readiness: Readiness

    def time_to_start(self, settings: MatchSettings) -> float | None:
        """Start a launched bot once more, now that it is built, and time that."""
        if not isinstance(self.bot, LaunchedBot):
            return None
        began = time.perf_counter()
        call_roll([replace(self.bot, build=())], settings, discard_output)
        return time.perf_counter() - began


def read_league(path: Path, host: Host) -> League:
    """Load a league. A bot's author has its file, but need not have the other bots."""
    try:
        return load_league(path, host)
    except InputError:
        return load_league(path, host, with_bots=False)


@contextmanager
def candidate(
    host: Host, typed: str, league: League | None, settings: MatchSettings, output: OutputSink
) -> Iterator[Candidate]:
    """Find, build and start a bot. A league's copy of it lasts as long as the body runs."""
    if league is None:
        bot = find_entrant(host, parse_spec(typed))
        yield Candidate(bot, *call_roll([bot], settings, output))
        return
    entered = _as_entered(host, typed, league)
    with admit_bots(replace(league, settings=settings), [entered], output) as ([bot], [readiness]):
        yield Candidate(bot, readiness)


def _as_entered(host: Host, typed: str, league: League) -> Entrant:
    """Take the league's bot of this name, or else read the bot as a submission."""
    if bot := next((bot for bot in league.bots if bot.name == typed), None):
        if isinstance(bot, RemoteBot):
            raise InputError(f"bot `{typed}` is remote; name its file or folder instead")
        return bot
    spec = parse_spec(typed)
    if (path := path_of(host, spec, Path())) and os.path.exists(path):
        return submitted_entrant(path, spec, None)
    return find_entrant(host, spec)
