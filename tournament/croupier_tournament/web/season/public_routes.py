"""The routes of a season that anyone may open."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Mapping
from datetime import date
from functools import cache, partial

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from croupier_tournament.season import history
from croupier_tournament.season.season import Season
from croupier_tournament.standings.document import Document, ruleset_title
from croupier_tournament.web.league.match_pages import MatchPages
from croupier_tournament.web.league.pages import titles_of
from croupier_tournament.web.league.snapshot import Snapshot
from croupier_tournament.web.rendering import Layout, bot_page
from croupier_tournament.web.season.public_pages import SeasonPages
from croupier_tournament.web.season.sign_in import own_bots
from croupier_tournament.web.season.snapshot import LatestSnapshot, SeasonSnapshot

_COSTLY_PAGES_AT_ONCE = 2


class PublicRoutes:
    """Serves the standings now and on earlier days, and every replay."""

    def __init__(self, season: Season, layout: Layout, latest: LatestSnapshot) -> None:
        self._season = season
        self._layout = layout
        self._latest = latest
        self._lock = threading.Lock()
        self._pages: Mapping[str, Callable[[], bytes]] = self._pages_of(latest.snapshot)
        self._costly = asyncio.Semaphore(_COSTLY_PAGES_AT_ONCE)
        latest.before_showing.append(self._prepare_pages)
        matches = MatchPages(season.host, layout, season.db, partial(own_bots, season))
        self.routes = [
            Route("/", RedirectResponse("index.html"), methods=["GET"]),
            Route("/index.html", self._page),
            Route("/game-{id}.html", self._page),
            Route("/bot-{name}.html", self._page),
            Route("/standings.json", self._standings),
            Route("/history.html", self._in_turn(self._history)),
            Route("/matches.html", self._in_turn(matches.list_page)),
            Route("/match-{match}.html", self._in_turn(matches.match_page)),
        ]

    def _in_turn(
        self, handler: Callable[[Request], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        """Queue a costly page's requests, so that strangers cannot take every thread from teams."""

        async def in_turn(request: Request) -> Response:
            async with self._costly:
                return await run_in_threadpool(handler, request)

        return in_turn

    def _prepare_pages(self, snapshot: SeasonSnapshot) -> None:
        """Render the front page now, and have each other page rendered once, when it is opened."""
        pages = {name: cache(render) for name, render in self._pages_of(snapshot).items()}
        pages["index.html"]()
        self._pages = pages

    def _page(self, request: Request) -> Response:
        with self._lock:
            if render := self._pages.get(request.scope["path"].removeprefix("/")):
                return HTMLResponse(render())
        raise HTTPException(404, "The standings have no such game or bot.")

    def _pages_of(self, snapshot: SeasonSnapshot) -> dict[str, Callable[[], bytes]]:
        season, league, deadline = self._season, snapshot.league, self._season.terms.deadline
        shared: dict[str, object] = {
            "deadline": deadline and deadline.timestamp(),
            "notices": snapshot.notices,
            "finals": snapshot.finals,
        }
        if league and league.bots:
            match_page = "match-{}.html".format
            site = SeasonPages(self._layout, league, match_page, len(league.bots), season, shared)
            return dict(site.pages())
        render = partial(self._layout.render, "season/empty", name=season.league.name, **shared)
        return {"index.html": render}

    def _standings(self, _: Request) -> Response:
        if league := self._latest.snapshot.league:
            return JSONResponse(league.document)
        nothing = {"matches": 0, "closed": False, "games": [], "overall": None}
        return JSONResponse({"name": self._season.league.name, **nothing})

    def _history(self, request: Request) -> Response:
        with self._season.reading() as store:
            days = history.days(store)
            day = _read_day(request) or max(days, default="")
            document = history.standings_on(store, day)
            titles, rulesets = titles_of(store), store.rulesets()
        known = {ruleset_title(each.info.as_json()): titles[id] for id, each in rulesets.items()}

        def title(game: Document) -> str:
            return known.get(ruleset_title(game), ruleset_title(game))

        league = self._latest.snapshot.league
        page = self._layout.render(
            "season/history",
            name=self._season.league.name,
            day=day,
            earlier=max((each for each in days if each < day), default=None),
            later=min((each for each in days if each > day), default=None),
            league=document,
            snapshot=document and Snapshot(document, [], None, {}),
            title_of_game=title,
            bot_pages={bot: bot_page(bot) for bot in league.bots} if league else {},
        )
        return HTMLResponse(page)


def _read_day(request: Request) -> str | None:
    try:
        typed = request.query_params.get("day")
        return typed and date.fromisoformat(typed).isoformat()
    except ValueError:
        raise HTTPException(400, "`day` must be a date, such as 2027-02-01.") from None
