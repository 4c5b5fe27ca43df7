"""A season's site, as one ASGI application."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from croupier_tournament.season.season import Season
from croupier_tournament.store.season_store import SeasonStore
from croupier_tournament.web.league.pages import LeaguePages
from croupier_tournament.web.league.snapshot import Snapshot
from croupier_tournament.web.origin_guard import OriginGuard
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.responses import message_page, static_routes
from croupier_tournament.web.season.watcher import watching


@contextmanager
def open_site(season: Season, names: Collection[str], *, is_https: bool) -> Iterator[ASGIApp]:
    """Build the site, and keep its standings up to date while the body runs.

    It accepts requests that are addressed to its own address, to `localhost` or to one of `names`.
    """
    layout = Layout({"Standings": "index.html"}, live=True, faces_strangers=True)
    pages: dict[str, Callable[[], bytes]] = {}

    def refresh(_: SeasonStore) -> None:
        nonlocal pages
        with season.reading() as store:
            if store.listed_rulesets():
                snapshot = Snapshot.of(season.host, store)
                pages = dict(LeaguePages(layout, snapshot, {0: ""}.get, len(snapshot.bots)).pages())

    def page(request: Request) -> Response:
        if make := pages.get(request.path_params["page"]):
            return HTMLResponse(make())
        return message_page(layout, 404, "There are no such standings yet.")

    routes = [Route("/", RedirectResponse("index.html")), *static_routes(), Route("/{page}", page)]
    with watching(season, refresh):
        yield OriginGuard(Starlette(routes=routes), names)
