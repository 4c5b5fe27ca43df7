"""The live site's routes that read a database, which another process may be writing."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from croupier.plugins.host import Host
from croupier_tournament.store.paths import side_file
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.web.league.match_pages import MatchPages
from croupier_tournament.web.league.pages import LeaguePages
from croupier_tournament.web.league.snapshot import Snapshot
from croupier_tournament.web.rendering import Layout


class LeagueRoutes:
    """Serves the standings and every replay.

    The handlers are synchronous, so Starlette runs them in its thread pool.
    """

    def __init__(self, host: Host, layout: Layout, db: Path) -> None:
        with Store.reading(db):
            pass  # Refuse a bad file now, before the server starts to listen.
        self._host = host
        self._layout = layout
        self._db = db
        self._lock = threading.Lock()
        self._pages: dict[str, Callable[[], bytes]] = {}
        self._stamp: object = None
        self._fresh_until = 0.0
        matches = MatchPages(host, layout, db)
        self.routes = [
            Route("/matches.html", matches.list_page),
            Route("/match-{match}.html", matches.match_page),
            Route("/index.html", self._page),
            Route("/game-{id}.html", self._page),
            Route("/bot-{name}.html", self._page),
            Route("/present.html", self._first_presentation),
            Route("/present-{id}.html", self._page),
            Route("/presented-{match}.js", matches.presented_match),
        ]

    def _first_presentation(self, request: Request) -> Response:
        for page in self._current_pages():
            if page.startswith("present-"):
                return RedirectResponse(page)
        raise HTTPException(404, "No series has been decided, so there is nothing to present yet.")

    def _page(self, request: Request) -> Response:
        if not (pages := self._current_pages()):
            return RedirectResponse("matches.html")
        if make := pages.get(request.url.path.removeprefix("/")):
            return HTMLResponse(make())
        raise HTTPException(404, "This league has no such game or bot.")

    def _current_pages(self) -> dict[str, Callable[[], bytes]]:
        """Return the league's pages, reading the database again if it has changed.

        A database from `play` or `duel` holds no league, and so has no such pages.
        """
        with self._lock:
            began, stamp = time.monotonic(), _change_stamp(self._db)
            if stamp != self._stamp and began >= self._fresh_until:
                with Store.reading(self._db, checked=True) as store:
                    is_league = ReplayReader(store).league is not None
                    self._pages = self._read(store) if is_league else {}
                # Spend at most a quarter of the time on reading, however many people are watching,
                # so that a running league keeps most of the processor.
                self._stamp, self._fresh_until = stamp, began + 4 * (time.monotonic() - began)
            return self._pages

    def _read(self, store: Store) -> dict[str, Callable[[], bytes]]:
        snapshot = Snapshot.of(self._host, store)
        site = LeaguePages(self._layout, snapshot, "match-{}.html".format, len(snapshot.bots))
        return dict(site.pages())


def _change_stamp(db: Path) -> list[tuple[int, int]]:
    """Return the times and sizes of the database and its write-ahead log, to detect a change.

    An empty log is ignored, because merely reading the database creates one.
    """
    stats = []
    for path in (db, side_file(db, "-wal")):
        with suppress(OSError):
            stats.append(path.stat())
    return [(stat.st_mtime_ns, stat.st_size) for stat in stats if stat.st_size]
