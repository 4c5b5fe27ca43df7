"""A season's site, as one ASGI application."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from http import HTTPStatus

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier_tournament.season.intake import RefusedError
from croupier_tournament.season.season import Season
from croupier_tournament.web.origin_guard import OriginGuard
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.responses import message_page, static_routes
from croupier_tournament.web.season.api import ApiRoutes
from croupier_tournament.web.season.public_routes import PublicRoutes
from croupier_tournament.web.season.sign_in import SignInRoutes, with_sessions
from croupier_tournament.web.season.snapshot import LatestSnapshot
from croupier_tournament.web.season.team_routes import TeamRoutes
from croupier_tournament.web.season.uploads import UploadReceiver
from croupier_tournament.web.season.watcher import watching

_MENU = {
    "Standings": "index.html",
    "History": "history.html",
    "Matches": "matches.html",
    "Your team": "team.html",
}
_LAYOUT = Layout(_MENU, live=True, faces_strangers=True)
_UNAVAILABLE = "The server cannot use its database. Try again soon, and tell the organiser."


@contextmanager
def open_site(season: Season, names: Collection[str], *, is_https: bool) -> Iterator[ASGIApp]:
    """Build the site, and keep its standings up to date while the body runs.

    It accepts requests that are addressed to its own address, to `localhost` or to one of `names`.
    """
    latest = LatestSnapshot(season)
    routes = [*season_routes(season, latest), *static_routes()]
    app = Starlette(
        routes=routes, exception_handlers={HTTPException: _explain, InputError: _explain}
    )
    app.router.redirect_slashes = False  # Behind a proxy, such a redirect could drop the https.
    with watching(season, latest.refresh):
        yield OriginGuard(with_sessions(app, season.league.name, is_https=is_https), names)


def season_routes(season: Season, latest: LatestSnapshot) -> list[Route]:
    """Return the routes of the pages, the forms and the scripts."""
    receiver = UploadReceiver(season)
    return [
        *PublicRoutes(season, _LAYOUT, latest).routes,
        *SignInRoutes(season, _LAYOUT).routes,
        *TeamRoutes(season, _LAYOUT, latest, receiver).routes,
        *ApiRoutes(season, receiver).routes,
    ]


def _explain(request: Request, error: Exception) -> Response:
    """Answer an error with a page, or with JSON if a script asked."""
    headers = None
    if isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RefusedError):
        status, message = error.status, str(error)
    else:
        # Such a message names the database's file, so only the organiser sees it.
        get_logger().error("a request failed", why=str(error))
        status, message = HTTPStatus.SERVICE_UNAVAILABLE, _UNAVAILABLE
    path = request.scope["path"]
    if path.startswith("/api/") or path.endswith(".json"):
        return JSONResponse({"error": message}, status, headers)
    if isinstance(error, RefusedError):
        message = f"The upload was refused: {message}."
    response = message_page(_LAYOUT, status, message)
    response.headers.update(headers or {})
    return response
