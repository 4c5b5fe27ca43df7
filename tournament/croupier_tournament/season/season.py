"""A season: a league file with a roster, and the database beside it."""

from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.launch.sandbox import why_no_sandbox
from croupier.plugins.host import Host
from croupier_tournament.league.load import League, load_league
from croupier_tournament.league.season_terms import SeasonTerms
from croupier_tournament.season.roster import read_roster
from croupier_tournament.season.teams import update_teams
from croupier_tournament.store import database
from croupier_tournament.store.paths import all_paths, season_database
from croupier_tournament.store.season_rows import Team
from croupier_tournament.store.season_store import SeasonStore


class Season:
    """A season's terms as its files now state them. Get one from `open`."""

    def __init__(self, league: League, host: Host) -> None:
        if league.season is None:
            raise InputError(f'{league.path} is not a season; add `roster = "roster.csv"`')
        self.host = host
        self.db = season_database(league.path)
        self.league = _guarded(league, league.season, self.db)
        """The league as its file states it, without the teams' bots."""
        self._stamp: object = None

    @classmethod
    def open(cls, league: League, host: Host) -> "Season":
        """Create or check a season's database, and bring its teams up to date with the roster."""
        season = cls(league, host)
        season._stamp = season._file_stamp()
        roster = read_roster(season.terms.roster)
        database.prepare_to_share(season.db)
        with season.writing() as store, store.transaction():
            _check_same_season(league, store)
            update_teams(store, league, roster)
        return season

    @classmethod
    def load(cls, path: Path, host: Host) -> "Season":
        """Read the league file of a season that some process has opened already."""
        return cls(load_league(path, host), host)

    @property
    def terms(self) -> SeasonTerms:
        """The deadline, the limits and the marks."""
        assert self.league.season is not None
        return self.league.season

    @property
    def remote_bots(self) -> list[str]:
        """The names of the remote bots in the league file."""
        return [bot.name for bot in self.league.bots if isinstance(bot, RemoteBot)]

    def reading(self) -> AbstractContextManager[SeasonStore]:
        """Open a snapshot of the database, for this thread alone."""
        return SeasonStore.reading(self.db, checked=True)

    def writing(self) -> AbstractContextManager[SeasonStore]:
        """Open the database for short transactions, for this thread alone."""
        return SeasonStore.sharing(self.db)

    def deadline_of(self, team: Team) -> float | None:
        """Return a team's deadline, if there is one. An extension never brings it forward."""
        if (deadline := self.terms.deadline) is None:
            return None
        return max(deadline.timestamp(), team.extension or 0)

    def require_sandbox(self) -> None:
        """Refuse to run teams' code without a sandbox, unless the league file turns it off."""
        if self.league.confinement.sandbox and (why := why_no_sandbox()):
            raise InputError(
                f"teams' bots need a sandbox, but {why}; install or enable it or, only if you trust"
                f' every team, put `sandbox = "off"` in {self.league.path}'
            )

    def refresh(self) -> bool:
        """Read the league file and the roster again if either has changed, and tell whether so.

        A mistake in either is logged, and the season goes on under its last good terms.
        """
        if (stamp := self._file_stamp()) == self._stamp:
            return False
        self._stamp = stamp
        try:
            fresh = Season.load(self.league.path, self.host)
            roster = read_roster(fresh.terms.roster)
            with self.writing() as store, store.transaction():
                _check_same_season(fresh.league, store)
                update_teams(store, fresh.league, roster)
        except InputError as error:
            get_logger().error("the edit is not applied", why=str(error))
            return False
        self.league = fresh.league
        return True

    def _file_stamp(self) -> list[tuple[int, int]]:
        stats = []
        for path in (self.league.path, self.terms.roster):
            with suppress(OSError):
                stats.append(path.stat())
        return [(stat.st_mtime_ns, stat.st_size) for stat in stats]


def check_database_option(season: Season, given: str | Path | None) -> None:
    """Refuse a `--db` other than the season's own, which holds its teams."""
    if given and Path(given).resolve() != season.db.resolve():
        raise InputError(f"a season's database is always {season.db}; leave out --db")


def _guarded(league: League, terms: SeasonTerms, db: Path) -> League:
    """Make the sandbox compulsory unless it is off, and hide the roster and the uploads."""
    hidden = league.confinement.hidden | {path.resolve() for path in (terms.roster, *all_paths(db))}
    confinement = replace(league.confinement, hidden=hidden)
    return replace(league, confinement=confinement, needs_sandbox=confinement.sandbox)


def _check_same_season(league: League, store: SeasonStore) -> None:
    settings = store.settings()
    if settings.get("kind", "league") != "league":
        raise InputError(
            f"{store.path} holds single matches; move it away, or rename {league.path}"
        )
    if (name := settings.get("name", league.name)) != league.name:
        raise InputError(f"{store.path} holds the league `{name}`; put that `name` back")
