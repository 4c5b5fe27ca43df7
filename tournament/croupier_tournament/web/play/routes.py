"""The routes for playing a match against bots in a browser."""

import secrets

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.routing import Route

from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.replays.replay import Replay
from croupier.replays.transcript import write_transcript
from croupier.runner.prepare import run_prepare_hooks
from croupier_tournament.web.play.archive import Archive
from croupier_tournament.web.play.bot_trials import BotTrials
from croupier_tournament.web.play.form import match_form
from croupier_tournament.web.play.open_matches import (
    LIFETIME_SECONDS,
    OpenMatch,
    OpenMatches,
    TooManyMatchesError,
)
from croupier_tournament.web.play.setup import GameChoices, playable_games
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.requests import input_errors_as, read_form, read_number
from croupier_tournament.web.viewer.page import viewer_page

_VISITOR = "croupier-visitor"
_GONE = "There is no such match. Matches close after two hours, and when the server stops."


class PlayRoutes:
    """Serves the list of games, the form that starts a match, and the open matches.

    The handlers are coroutines, so that only the event loop's thread uses `OpenMatches`.
    """

    def __init__(self, host: Host, layout: Layout, archive: Archive | None) -> None:
        self._archive = archive
        self._bot_trials = BotTrials(host)
        self._host = host
        self._layout = layout
        self._open_matches = OpenMatches()
        self.routes = [
            Route("/play.html", self._choose_game),
            Route("/play.html", self._start_match, methods=["POST"]),
            Route("/table-{key}.html", self._match_page),
            Route("/table-{key}.json", self._updates),
            Route("/table-{key}.json", self._answer, methods=["POST"]),
            Route("/leave-{key}", self._leave, methods=["POST"]),
            Route("/replay-{key}.html", self._replay),
            Route("/replay-{key}.jsonl", self._transcript),
        ]

    async def _choose_game(self, request: Request) -> Response:
        if "game" not in request.query_params:
            unfinished = self._open_matches.unfinished(request.cookies.get(_VISITOR, ""))
            games = playable_games(self._host)
            return HTMLResponse(
                self._layout.render("game_list", games=games, unfinished=unfinished)
            )
        return await self._form(self._game_choices(request.query_params), request.query_params)

    async def _start_match(self, request: Request) -> Response:
        form = await read_form(request)
        choices = self._game_choices(form)
        try:
            match_request = choices.parse_form(form)
            await run_in_threadpool(
                run_prepare_hooks, match_request.opponents, match_request.ruleset
            )
            visitor = request.cookies.get(_VISITOR) or secrets.token_hex(16)
            key = self._open_matches.open(
                OpenMatch(self._host, match_request, visitor, self._archive)
            )
        except InputError as error:
            status = 503 if isinstance(error, TooManyMatchesError) else 400
            return await self._form(choices, form, str(error), status)
        response = RedirectResponse(f"table-{key}.html", 303)
        response.set_cookie(_VISITOR, visitor, LIFETIME_SECONDS, httponly=True)
        return response

    async def _match_page(self, request: Request) -> Response:
        open_match, key = self._open_match(request), request.path_params["key"]
        descriptions = open_match.match_request.ruleset.message().descriptions
        values = {
            "match_request": open_match.match_request,
            "opening": open_match.opening,
            "descriptions": descriptions,
        }
        return HTMLResponse(self._layout.render("open_match", key=key, **values))

    async def _updates(self, request: Request) -> Response:
        return JSONResponse(
            self._open_match(request).updates(read_number(request.query_params, "since") or 0)
        )

    async def _answer(self, request: Request) -> Response:
        form = await read_form(request)
        with input_errors_as(409):
            self._open_match(request).player.answer(
                read_number(form, "turn") or 0, form.get("action", "")
            )
        return Response(status_code=204)

    async def _leave(self, request: Request) -> Response:
        self._open_matches.close(request.path_params["key"])
        return RedirectResponse("play.html", 303)

    async def _replay(self, request: Request) -> Response:
        open_match = self._open_match(request)
        replay, descriptions = (
            _finished(open_match),
            open_match.match_request.ruleset.message().descriptions,
        )
        page = run_in_threadpool(
            viewer_page, self._host, self._layout, "Your match", replay, descriptions
        )
        return HTMLResponse(await page)

    async def _transcript(self, request: Request) -> Response:
        open_match = self._open_match(request)
        line = write_transcript(_finished(open_match), open_match.secret, None, show_secret=True)
        return PlainTextResponse(f"{line}\n")

    def _game_choices(self, form: QueryParams) -> GameChoices:
        with input_errors_as(404):
            return GameChoices(self._host, form.get("game", ""))

    async def _form(
        self, choices: GameChoices, form: QueryParams, message: str = "", status: int = 200
    ) -> Response:
        offered = await run_in_threadpool(match_form, self._host, choices, form, self._bot_trials)
        page = self._layout.render(
            "match_form", game=choices, form=form, offered=offered, error=message
        )
        return HTMLResponse(page, status)

    def _open_match(self, request: Request) -> OpenMatch:
        if open_match := self._open_matches.find(request.path_params["key"]):
            return open_match
        raise HTTPException(404, _GONE)


def _finished(open_match: OpenMatch) -> Replay:
    if open_match.replay is None:
        raise HTTPException(409, "The replay shows hidden steps, so finish the match first.")
    return open_match.replay
