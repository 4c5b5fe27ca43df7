"""The routes that read a database, which another process may be writing."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from croupier.errors import match_name
from croupier.plugins.host import Host
from croupier_tournament.store.paths import (
    side_file,
)
from croupier_tournament.store.queries import Store
from croupier_tournament.store.replays import ReplayReader
from croupier_tournament.web.league.pages import LeaguePages, listed, titles_of
from croupier_tournament.web.league.snapshot import Snapshot
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.requests import number, refusing
from croupier_tournament.web.viewer.page import viewer_page

MATCHES_A_PAGE = 50

_RESULTS = {"": None, "won": True, "lost": False}


class LeagueRoutes:
    """The standings and every replay. Handlers are plain functions, and so run in threads."""

    def __init__(self, host: Host, layout: Layout, db: Path) -> None:
        with Store.reading(db):
            pass  # A bad file is refused before anything listens.
        self._host = host
        self._layout = layout
        self._db = db
        self._lock = threading.Lock()
        self._pages: dict[str, Callable[[], bytes]] = {}
        self._stamp: object = None
        self._fresh_until = 0.0
        self.routes = [
            Route("/matches.html", self._matches),
            Route("/match-{match}.html", self._match),
            Route("/index.html", self._page),
            Route("/game-{id}.html", self._page),
            Route("/bot-{name}.html", self._page),
        ]

    def _page(self, request: Request) -> Response:
        if not (pages := self._current_pages()):
            return RedirectResponse("matches.html")
        if make := pages.get(request.url.path.removeprefix("/")):
            return HTMLResponse(make())
        raise HTTPException(404, "This league has no such game or bot.")

    def _current_pages(self) -> dict[str, Callable[[], bytes]]:
        """Read the league again if it has changed. A file of single matches has no such pages."""
        with self._lock:
            began, stamp = time.monotonic(), _stamp(self._db)
            if stamp != self._stamp and began >= self._fresh_until:
                with Store.reading(self._db, checked=True) as store:
                    is_league = ReplayReader(store).league is not None
                    self._pages = self._read(store) if is_league else {}
                # However many are watching, the league keeps most of the processor.
                self._stamp, self._fresh_until = stamp, began + 4 * (time.monotonic() - began)
            return self._pages

    def _read(self, store: Store) -> dict[str, Callable[[], bytes]]:
        snapshot = Snapshot.of(self._host, store)
        site = LeaguePages(self._layout, snapshot, "match-{}.html".format, len(snapshot.bots))
        return dict(site.pages())

    def _matches(self, request: Request) -> Response:
        query = request.query_params
        with Store.reading(self._db, checked=True) as store:
            reader = ReplayReader(store)
            names = {name: name for name in sorted(bot.name for bot in reader.bots.values())}
            with refusing(400):
                bot = match_name("bot", query["bot"], names) if query.get("bot") else None
                result = query.get("result") and match_name("result", query["result"], _RESULTS)
            titles, game = titles_of(store), number(query, "game")
            alike = [id for id, title in titles.items() if title == titles.get(game or 0)]
            found = store.search(
                rulesets=None if game is None else alike,
                bot=bot,
                won=_RESULTS[result or ""],
                faulted=bool(query.get("fault")),
                before=number(query, "before") or store.last_match() + 1,
            )
            rows = list(islice(found, MATCHES_A_PAGE + 1))
            rows, more = rows[:MATCHES_A_PAGE], rows[MATCHES_A_PAGE:]
            entries = [listed(reader, r, f"Match {r.id}", f"match-{r.id}.html") for r in rows]
        older = urlencode({**query, "before": rows[-1].id}) if more else None
        values = {"entries": entries, "titles": titles, "names": names, "older": older}
        return HTMLResponse(self._layout.render("matches", query=query, **values))

    def _match(self, request: Request) -> Response:
        match = number(request.path_params, "match") or 0
        with Store.reading(self._db, checked=True) as store:
            reader, row = ReplayReader(store), next(store.matches(match), None)
            if row is None:
                raise HTTPException(404, f"There is no match {match}.")
            with reader.reporting_damage(row):
                replay = reader.replay(row)
            words = store.descriptions(row.ruleset)
        return HTMLResponse(viewer_page(self._host, self._layout, f"Match {match}", replay, words))


def _stamp(db: Path) -> list[tuple[int, int]]:
    """Return something that changes with the database. Readers make an empty log, which is none."""
    stats = []
    for path in (db, side_file(db, "-wal")):
        with suppress(OSError):
            stats.append(path.stat())
    return [(stat.st_mtime_ns, stat.st_size) for stat in stats if stat.st_size]
