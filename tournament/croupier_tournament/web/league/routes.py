"""The live site's routes that read a database, which another process may be writing."""

import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from croupier.console.logs import get_logger
from croupier.errors import match_name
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

    def __init__(
        self,
        host: Host,
        layout: Layout,
        db: Path,
        authors: Collection[str] = (),
        *,
        is_private: bool = False,
    ) -> None:
        """The viewer shows every visitor the notes of the bots that are named in `authors`.

        Without any, a private site shows all of the notes in a file from `play` or `duel`.
        """
        if db.exists() or not db.parent.is_dir():
            with Store.reading(db) as store:  # Refuse a bad file before the server listens.
                names = {bot.name for bot in store.bots().values()}
            authors = [match_name("bot", typed, names) if names else typed for typed in authors]
        else:
            get_logger().warning("the database does not exist yet, so the site waits", db=str(db))
        self._host = host
        self._layout = layout
        self._db = db
        self._is_private = is_private
        self._lock = threading.Lock()
        self._pages: dict[str, Callable[[], bytes]] = {}
        self._stamp: object = None
        self._fresh_until = 0.0
        matches = MatchPages(host, layout, db, lambda _: authors or self._own_bots())
        handlers = {
            "/matches.html": matches.list_page,
            "/match-{match}.html": matches.match_page,
            "/index.html": self._page,
            "/game-{id}.html": self._page,
            "/bot-{name}.html": self._page,
            "/present.html": self._first_presentation,
            "/present-{id}.html": self._page,
            "/presented-{match}.js": matches.presented_match,
        }
        self.routes = [Route(path, partial(self._once_started, f)) for path, f in handlers.items()]

    def _own_bots(self) -> list[str]:
        with Store.reading(self._db, checked=True) as store:
            is_own = self._is_private and ReplayReader(store).league is None
            return [bot.name for bot in store.bots().values() if is_own]

    def _once_started(self, handler: Callable[[Request], Response], request: Request) -> Response:
        return handler(request) if self._db.exists() else self._waiting_page()

    def _waiting_page(self) -> Response:
        return HTMLResponse(self._layout.render("waiting"))

    def _first_presentation(self, request: Request) -> Response:
        for page in self._current_pages():
            if page.startswith("present-"):
                return RedirectResponse(page)
        raise HTTPException(404, "No series has been decided, so there is nothing to present yet.")

    def _page(self, request: Request) -> Response:
        if not (pages := self._current_pages()):
            # A new file is empty while its league's bots are being built.
            with Store.reading(self._db, checked=True) as store:
                return (
                    RedirectResponse("matches.html") if store.settings() else self._waiting_page()
                )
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
