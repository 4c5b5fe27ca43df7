"""What a season's pages show of its standings, read from the database at one moment."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from croupier_tournament.season import clock, history
from croupier_tournament.season.season import Season
from croupier_tournament.standings.document import Document
from croupier_tournament.standings.summary import standings
from croupier_tournament.store.season_rows import Final, Notice
from croupier_tournament.store.season_store import SeasonStore
from croupier_tournament.web.league.snapshot import Snapshot


@dataclass(frozen=True)
class SeasonSnapshot:
    """A season at one moment. Only `private` and `fingerprints` must be kept from the public."""

    league: Snapshot | None = None
    """The public standings, or None until the league has begun."""
    notices: Sequence[Notice] = ()
    finals: Sequence[Final] = ()
    private: Document = field(default_factory=dict)
    """The whole standings document, with the reasons for absences and the details of incidents."""
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of the version of each bot that is in these standings, by name."""


class LatestSnapshot:
    """Holds the latest snapshot, which one thread replaces and any thread may read."""

    def __init__(self, season: Season) -> None:
        self._season = season
        self.snapshot = SeasonSnapshot()
        self.before_showing: list[Callable[[SeasonSnapshot], None]] = []
        """Is given each new snapshot in the refreshing thread, where slow work delays no page."""

    def refresh(self, writer: SeasonStore) -> None:
        """Fit the ratings, add them to the season's history, and then show them."""
        with self._season.reading() as store:
            at, snapshot = clock.now(), self._read(store)
        for prepare in self.before_showing:
            prepare(snapshot)
        try:
            if snapshot.league:
                history.record_history(writer, snapshot.private, at)
        finally:
            self.snapshot = snapshot  # A full disk is no reason to show old standings.

    def _read(self, store: SeasonStore) -> SeasonSnapshot:
        notices, finals = store.notices(), store.finals()
        if not store.listed_rulesets():
            return SeasonSnapshot(None, notices, finals)
        private = standings(store)
        league = Snapshot.of(self._season.host, store, history.public_standings(private))
        fingerprints = {bot.name: bot.fingerprint for bot in store.bots().values() if bot.entered}
        return SeasonSnapshot(league, notices, finals, private, fingerprints)
