"""Signing a team in with its token, and the cookie that remembers it."""

import hashlib
import secrets
from http import HTTPStatus

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from croupier.server.tokens import token_hash
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_rows import Team
from croupier_tournament.store.season_store import SeasonStore
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.requests import MAX_FORM_BYTES
from croupier_tournament.web.season.forms import SILENCE_SECONDS, read_limited_form

_SESSION_KEY = "token_hash"


def with_sessions(app: ASGIApp, season_name: str, *, is_https: bool) -> ASGIApp:
    """Add a signed cookie that lasts no longer than this process. Under https it is Secure.

    Browsers share cookies among the ports of a host, so each season has its own name for it.
    """
    key = secrets.token_hex(32)
    name = f"croupier-{hashlib.sha256(season_name.encode(errors='replace')).hexdigest()[:8]}"
    plain, secure = (
        SessionMiddleware(app, key, name, same_site="lax", https_only=each)
        for each in (False, True)
    )

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        # Anyone can send these headers, but all that they can gain is a stricter cookie.
        headers = Headers(scope=scope)
        schemes = (headers.get(each, "").lower() for each in ("origin", "x-forwarded-proto"))
        is_secure = is_https or any(each.startswith("https") for each in schemes)
        await (secure if is_secure else plain)(scope, receive, send)

    return choose


def own_bots(season: Season, request: Request) -> list[str]:
    """Name the bot of the team that has signed this browser in, if one has."""
    with season.reading() as store:
        team = store.team_with_token(request.session.get(_SESSION_KEY, ""))
    return [team.name] if team else []


def signed_in_team(request: Request, store: SeasonStore) -> Team:
    """Return the team whose present token signed this browser in, or else send it to sign in."""
    if team := store.team_with_token(request.session.get(_SESSION_KEY, "")):
        return team
    raise HTTPException(HTTPStatus.SEE_OTHER, "Sign in first.", {"Location": "sign-in.html"})


class SignInRoutes:
    """Signs a browser in and out."""

    def __init__(self, season: Season, layout: Layout) -> None:
        self._season = season
        self._layout = layout
        self.routes = [
            Route("/sign-in.html", self._form),
            Route("/sign-in.html", self._sign_in, methods=["POST"]),
            Route("/sign-out", self._sign_out, methods=["POST"]),
        ]

    def _form(self, _: Request, status: HTTPStatus = HTTPStatus.OK) -> Response:
        values = {"name": self._season.league.name, "has_failed": status != HTTPStatus.OK}
        return HTMLResponse(self._layout.render("season/sign_in", **values), status)

    async def _sign_in(self, request: Request) -> Response:
        too_large = HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "The form is too large.")
        form = await read_limited_form(request, MAX_FORM_BYTES, SILENCE_SECONDS, too_large)
        hash = token_hash(str(form.get("token", "")))
        if not await run_in_threadpool(self._is_known, hash):
            return self._form(request, HTTPStatus.FORBIDDEN)
        request.session[_SESSION_KEY] = hash
        return RedirectResponse("team.html", HTTPStatus.SEE_OTHER)

    def _sign_out(self, request: Request) -> Response:
        request.session.clear()
        return RedirectResponse("sign-in.html", HTTPStatus.SEE_OTHER)

    def _is_known(self, hash: str) -> bool:
        with self._season.reading() as store:
            return store.team_with_token(hash) is not None
