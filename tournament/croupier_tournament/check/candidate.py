"""Finds, builds and probes the bot under test, either by itself or as a league would."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from croupier.bots.confinement import Confinement
from croupier.bots.entrant import Entrant, LaunchedBot, OutputSink, RemoteBot
from croupier.bots.lookup import find_entrant, from_a_copy, path_of, submitted_entrant
from croupier.bots.spec import parse_spec
from croupier.errors import InputError
from croupier.launch.build import Built, build_in_place
from croupier.launch.build_cache import why_unreadable
from croupier.launch.sandbox import why_no_sandbox
from croupier.match.settings import MatchSettings
from croupier.plugins.host import Host
from croupier.runner.prepare import Builder, PreparedBot, prepare_bots
from croupier_tournament.league.admission import admit_bots
from croupier_tournament.league.load import League, NotApplied, load_league


def read_league(path: Path, host: Host) -> League:
    """Load as much of a league file as this machine can apply.

    A bot's author has the league file, but may have neither the other bots that it names, nor the
    programs of the league's server.
    """
    try:
        league = load_league(path, host, at_home=True)
    except InputError:
        league = load_league(path, host, with_bots=False, at_home=True)
    if league.confinement.sandbox and (why := why_no_sandbox()):
        not_applied = (*league.not_applied, NotApplied("sandbox", why))
        return replace(league, needs_sandbox=False, not_applied=not_applied)
    return league


@contextmanager
def candidate(
    host: Host,
    typed: str,
    league: League | None,
    settings: MatchSettings,
    output: OutputSink,
    builder: Builder = build_in_place,
) -> Iterator[PreparedBot]:
    """Find, build and probe the bot that the user named in `typed`.

    With a league, the bot is built from a copy, which lasts until the `with` block ends. Without
    one, `builder` builds it.
    """
    if league is None:
        bot = find_entrant(host, parse_spec(typed))
        yield prepare_bots([bot], [], settings, output, builder)[0]
        return
    entrant = _league_entrant(host, typed, league)
    with admit_bots(replace(league, settings=settings), [entrant], output) as [prepared]:
        yield prepared


def build_as_handed_in(bots: Sequence[LaunchedBot], output: OutputSink) -> list[Built]:
    """Build each bot from a copy, to play as in a league with default settings and no sandbox.

    The build keeps the user's own environment, so that it finds their downloaded libraries.
    """
    built = []
    for bot in bots:
        try:
            copy = from_a_copy(bot)
        except (InputError, OSError) as error:
            built.append(Built(bot, f"could not be read: {why_unreadable(error)}"))
        else:
            [(copy, failure)] = build_in_place([copy], output)
            built.append(Built(replace(copy, confinement=Confinement(sandbox=False)), failure))
    return built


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
