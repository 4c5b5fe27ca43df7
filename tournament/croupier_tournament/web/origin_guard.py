"""Stops other web sites from using the server through a user's browser."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from croupier_tournament.web.rendering import CONTENT_SECURITY_POLICY

_HEADERS = {
    "Content-Security-Policy": f"{CONTENT_SECURITY_POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class OriginGuard:
    """ASGI middleware that refuses foreign requests, and adds security headers to responses.

    The Host header must be the server's own address, `localhost` or one of `names`, which defeats
    DNS rebinding. Any Origin header must match the Host, which defeats cross-site request forgery.
    """

    def __init__(self, app: ASGIApp, names: Collection[str]) -> None:
        self._app = app
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope)
        app = PlainTextResponse(refusal, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> str | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        own_address, _ = scope["server"]
        if _name_in(host) not in {own_address, *self._names}:
            return "This server does not accept that host name. Add it with --allow-host."
        if headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return "This server takes no requests from other web sites."
        return None


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
