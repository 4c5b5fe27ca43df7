"""A bot that is built and started once, by itself or as a league would."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from croupier.bots.entrant import Entrant, Launched, Output, Remote
from croupier.bots.lookup import find_entrant, path_of, submitted_entrant
from croupier.bots.spec import parse_spec
from croupier.errors import InputError
from croupier.match.settings import Terms
from croupier.plugins.host import Host
from croupier.runner.bot_output import discard
from croupier.runner.prepare import Attendance, call_roll
from croupier_tournament.league.admission import admit
from croupier_tournament.league.load import League, load_league


@dataclass(frozen=True)
class Candidate:
    """A bot, and its answer to the roll call."""

    bot: Entrant
    attendance: Attendance

    def time_to_start(self, terms: Terms) -> float | None:
        """Start a launched bot once more, now that it is built, and time that."""
        if not isinstance(self.bot, Launched):
            return None
        began = time.perf_counter()
        call_roll([replace(self.bot, build=())], terms, discard)
        return time.perf_counter() - began


def read_league(path: Path, host: Host) -> League:
    """Load a league. A bot's author has its file, but need not have the other bots."""
    try:
        return load_league(path, host)
    except InputError:
        return load_league(path, host, with_bots=False)


@contextmanager
def candidate(
    host: Host, typed: str, league: League | None, terms: Terms, output: Output
) -> Iterator[Candidate]:
    """Find, build and start a bot. A league's copy of it lasts as long as the body runs."""
    if league is None:
        bot = find_entrant(host, parse_spec(typed))
        yield Candidate(bot, *call_roll([bot], terms, output))
        return
    entered = _as_entered(host, typed, league)
    with admit(replace(league, terms=terms), [entered], output) as ([bot], [attendance]):
        yield Candidate(bot, attendance)


def _as_entered(host: Host, typed: str, league: League) -> Entrant:
    """Take the league's bot of this name, or else read the bot as a submission."""
    if bot := next((bot for bot in league.bots if bot.name == typed), None):
        if isinstance(bot, Remote):
            raise InputError(f"bot `{typed}` is remote; name its file or folder instead")
        return bot
    spec = parse_spec(typed)
    if (path := path_of(host, spec, Path())) and os.path.exists(path):
        return submitted_entrant(path, spec, None)
    return find_entrant(host, spec)
