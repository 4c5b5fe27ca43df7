"""The responses that `croupier web` and a season's site share."""

from http import HTTPStatus
from pathlib import Path

from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from croupier_tournament.web.rendering import Layout, static_files

_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def static_routes() -> list[Route]:
    """Return the routes of the stylesheet, the scripts and the icon."""
    return [
        Route(f"/{name}", Response(content, media_type=_MEDIA_TYPES.get(Path(name).suffix)))
        for name, content in static_files().items()
    ]


def message_page(layout: Layout, status: int, message: str) -> Response:
    """Return a page that explains an HTTP error."""
    title = HTTPStatus(status).phrase
    message = "There is no such page." if message == title and status == 404 else message
    return HTMLResponse(layout.render("message", title=title, message=message), status)
