"""The live site of `croupier web`: a Starlette application, served by Uvicorn."""

import socket
from collections.abc import Callable, Collection
from http import HTTPStatus
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.server.endpoint import read_tls_files
from croupier_tournament.web.league.routes import LeagueRoutes
from croupier_tournament.web.origin_guard import OriginGuard
from croupier_tournament.web.play.archive import Archive
from croupier_tournament.web.play.routes import PlayRoutes
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.responses import message_page, static_routes

_LOOPBACK = {"127.0.0.1", "::1", "localhost"}


def application(
    host: Host,
    db: Path | None,
    names: Collection[str] = (),
    keep: Path | None = None,
    authors: Collection[str] = (),
) -> ASGIApp:
    """Build the site. Without a `db`, it has only the pages for playing against bots.

    It accepts requests that are addressed to its own address, to `localhost` or to one of `names`.
    The matches that people finish are stored in the database `keep`, if that is given. The
    viewer shows the notes of the bots that are named in `authors`.
    """
    archive = Archive(host, keep) if keep else None
    menu = {"Standings": "index.html", "Matches": "matches.html"} if db else {}
    layout = Layout(menu | {"Play": "play.html"}, live=True)

    def error_page(request: Request, error: Exception) -> Response:
        status, message = (
            (error.status_code, error.detail)
            if isinstance(error, HTTPException)
            else (HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        )
        if request.url.path.endswith(".json"):
            return PlainTextResponse(message, status)
        return message_page(layout, status, message)

    routes = [
        Route("/", RedirectResponse("index.html" if db else "play.html")),
        *(
            LeagueRoutes(host, layout, db, authors, is_private=_LOOPBACK.issuperset(names)).routes
            if db
            else [Route("/index.html", RedirectResponse("/"))]
        ),
        *PlayRoutes(host, layout, archive).routes,
        *static_routes(),
    ]
    handlers = {HTTPException: error_page, InputError: error_page}
    return OriginGuard(Starlette(routes=routes, exception_handlers=handlers), names)


def serve(
    app: ASGIApp,
    address: str,
    port: int,
    announce: Callable[[str], None],
    tls: tuple[Path, Path] | None = None,
) -> None:
    """Pass the site's URL to `announce`, and serve it until interrupted.

    `tls` is a certificate's file and its key's file. No request is logged.
    """
    certificate, key = tls or (None, None)
    if tls:
        read_tls_files(*tls)
    is_v6 = ":" in address
    try:
        listener = socket.create_server(
            (address, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
        )
    except (OSError, TypeError) as error:
        reason = str(getattr(error, "strerror", error)).partition(" (")[0].lower()
        raise InputError(
            f"cannot listen on {address}, port {port}: {reason}; try another --port or --host"
        ) from None
    with listener:
        name = f"[{address}]" if is_v6 else address
        name = "localhost" if address in ("", "0.0.0.0", "::") else name
        announce(f"{'https' if tls else 'http'}://{name}:{listener.getsockname()[1]}/")
        settings = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
            ssl_certfile=certificate,
            ssl_keyfile=key,
        )
        uvicorn.Server(settings).run([listener])
