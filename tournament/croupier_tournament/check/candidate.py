"""Finds, builds and probes the bot under test, either by itself or as a league would."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import Entrant, OutputSink, RemoteBot
from croupier.bots.lookup import find_entrant, path_of, submitted_entrant
from croupier.bots.spec import parse_spec
from croupier.errors import InputError
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.runner.prepare import (
    PreparedBot,
    prepare_bots,
)
from croupier_tournament.league.admission import admit_bots
from croupier_tournament.league.load import League, load_league


def read_league(path: Path, host: Host) -> League:
    """Load a league file, without its bots if they cannot be loaded.

    A bot's author has the league file, but may not have the other bots that it names.
    """
    try:
        return load_league(path, host)
    except InputError:
        return load_league(path, host, with_bots=False)


@contextmanager
def candidate(
    host: Host, typed: str, league: League | None, settings: MatchSettings, output: OutputSink
) -> Iterator[PreparedBot]:
    """Find, build and probe the bot that the user named in `typed`.

    With a league, the bot is built from a copy, which lasts until the `with` block ends.
    """
    if league is None:
        yield prepare_bots([find_entrant(host, parse_spec(typed))], [], settings, output)[0]
        return
    entrant = _league_entrant(host, typed, league)
    with admit_bots(replace(league, settings=settings), [entrant], output) as [prepared]:
        yield prepared


def _league_entrant(host: Host, typed: str, league: League) -> Entrant:
    """Return the league's bot of this name, or else a submission or a registered bot."""
    if bot := next((bot for bot in league.bots if bot.name == typed), None):
        if isinstance(bot, RemoteBot):
            raise InputError(f"bot `{typed}` is remote; name its file or folder instead")
        return bot
    spec = parse_spec(typed)
    if (path := path_of(host, spec, Path())) and os.path.exists(path):
        return submitted_entrant(path, spec, None)
    return find_entrant(host, spec)
