"""Playing a season's running league, in which each new version meets the rest of the field."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import Readiness, RemoteBot
from croupier.console.logs import get_logger
from croupier.plugins.host import Host
from croupier.runner.event_loop import run_async
from croupier.server.endpoint import Endpoint
from croupier_tournament.league.load import League, load_league
from croupier_tournament.league.qualify import with_qualifiers
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.league_runner import play_backlog, run_league
from croupier_tournament.run.recorder import Recorder, RunSummary, open_league
from croupier_tournament.run.served_league import check_servable, serve_backlog
from croupier_tournament.season import clock
from croupier_tournament.season.bot_port import BotPort
from croupier_tournament.season.builds import UploadBuilds
from croupier_tournament.season.check_queue import POLL_SECONDS, CheckQueue
from croupier_tournament.season.field import current_league, current_versions
from croupier_tournament.season.history import record_history
from croupier_tournament.season.season import Season, check_database_option
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.paths import database_for
from croupier_tournament.store.season_store import SeasonStore

# Changing the field launches every bot again. So however often teams upload, a stint goes on for
# some time once its bots have started, which is taken to be when each has had a few matches.
_LEAST_PLAY_SECONDS, _MOST_START_SECONDS, _MATCHES_TO_START = 10, 30, 5


def run_league_file(
    file: Path,
    host: Host,
    db: str | Path | None,
    workers: int | None = 1,
    dask: str | None = None,
    deadline: float = math.inf,
) -> tuple[Path, RunSummary]:
    """Do `league run`, for a plain league or a season, and return the database's path too."""
    league = load_league(file, host, db)
    if league.season is None:
        path = database_for(file, db)
        league = with_qualifiers(league, host, path)
        return path, run_league(league, host, path, workers, dask, deadline)
    check_database_option(Season(league, host), db)
    season = Season.open(league, host)
    return season.db, _run_ladder(season, workers, dask, deadline)


def _run_ladder(
    season: Season, workers: int | None, dask: str | None, deadline: float
) -> RunSummary:
    """Make any checks that are due, play what is owed, and record the standings in the history.

    The matches of remote bots wait for `season serve`.
    """
    CheckQueue(season).drain()
    league = current_league(season)
    away = Readiness(absence="is remote, and plays only while the season is served")
    league = replace(league, checked={**league.checked, **dict.fromkeys(season.remote_bots, away)})
    with _open_ladder(season, league) as recorder:
        if not math.isfinite(deadline):
            recorder.backlog.share_evenly()
        summary = play_backlog(recorder, season.host, workers, dask, Deadline(deadline))
    with season.reading() as store:
        document = standings(store)
    with season.writing() as store:
        record_history(store, document, clock.now())
    return summary


def field_state(league_file: Path, store: SeasonStore) -> object:
    """Return a value that changes whenever the ladder needs to be opened again."""
    edited = None
    with suppress(OSError):
        edited = league_file.stat().st_mtime_ns
    versions = {name: (each.id, each.rulesets) for name, each in current_versions(store).items()}
    remote = [team for team in store.teams().values() if team.is_remote]
    return edited, versions, remote, len(store.notices())


def play_stint(
    league_file: Path, host: Host, state: object, workers: int | None, bot_port: BotPort
) -> None:
    """Play until nothing is owed or the `field_state` is no longer `state`, in a worker process."""
    season = Season.load(league_file, host)
    with season.writing() as store:
        if store.settings().get("closed"):
            return
        if (league := current_league(season)).has_remote_bots:
            check_servable(league)
        with _open_ladder(season, league) as recorder:
            recorder.backlog.share_evenly()
            stint = _Stint(league_file, store, state, recorder)
            if league.has_remote_bots:
                run_async(_serve_stint(stint, store, recorder, bot_port.endpoint()))
            elif recorder.backlog.owed:
                play_backlog(recorder, host, workers, None, Deadline(must_stop=stint.is_over))


class _Stint:
    """A period of play with one field of bots."""

    def __init__(self, file: Path, store: SeasonStore, state: object, recorder: Recorder) -> None:
        self._file, self._store, self._state = file, store, state
        self._recorder = recorder
        self._next_look = time.monotonic()
        self._started_at = self._next_look + _MOST_START_SECONDS
        self._is_over = False

    def is_over(self) -> bool:
        """Tell whether the field has changed, and the old one has had its least time."""
        if not self._is_over and (now := time.monotonic()) >= self._next_look:
            self._next_look = now + POLL_SECONDS
            recorder = self._recorder
            if recorder.played >= _MATCHES_TO_START * len(recorder.lineup.bots):
                self._started_at = min(self._started_at, now)
            is_idle = not recorder.backlog.has_tables_out
            has_had_time = is_idle or now > self._started_at + _LEAST_PLAY_SECONDS
            self._is_over = has_had_time and field_state(self._file, self._store) != self._state
        return self._is_over


async def _serve_stint(
    stint: _Stint, store: SeasonStore, recorder: Recorder, endpoint: Endpoint
) -> None:
    teams, bots = store.teams(), recorder.lineup.bots.items()
    remote = {id: teams.get(bot.name) for id, bot in bots if isinstance(bot, RemoteBot)}
    hashes = {team.token_hash: id for id, team in remote.items() if team and team.token_hash}

    def on_listening(address: str) -> None:
        get_logger().info("listening for remote bots", address=address)

    settings = recorder.lineup.settings
    served = asyncio.create_task(
        serve_backlog(recorder, endpoint, settings, hashes, on_listening, stays_open=True)
    )
    while not (await asyncio.wait([served], timeout=POLL_SECONDS))[0]:
        if stint.is_over():
            served.cancel()
            await asyncio.wait([served])
    with suppress(asyncio.CancelledError):
        await served


@contextmanager
def _open_ladder(season: Season, league: League) -> Iterator[Recorder]:
    with open_league(league, season.host, season.db) as recorder:
        recorder.clock = clock.now
        UploadBuilds(season).prune(recorder.lineup.bots.values())
        yield recorder
