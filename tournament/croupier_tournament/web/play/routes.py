"""The routes for playing at a table."""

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
from croupier_tournament.web.play.open_matches import OpenMatch, OpenMatches, TooManyMatchesError
from croupier_tournament.web.play.setup import GameChoices, playable_games
from croupier_tournament.web.rendering import Layout
from croupier_tournament.web.requests import number, read_form, refusing
from croupier_tournament.web.viewer.page import viewer_page

_GONE = "There is no such table. Tables close after two hours, and when the server stops."


class PlayRoutes:
    """The lobby and the tables. Handlers are coroutines, so that one thread has the Room."""

    def __init__(self, host: Host, layout: Layout) -> None:
        self._host = host
        self._layout = layout
        self._open_matches = OpenMatches()
        self.routes = [
            Route("/play.html", self._lobby),
            Route("/play.html", self._sit_down, methods=["POST"]),
            Route("/table-{key}.html", self._table),
            Route("/table-{key}.json", self._news),
            Route("/table-{key}.json", self._answer, methods=["POST"]),
            Route("/leave-{key}", self._leave, methods=["POST"]),
            Route("/replay-{key}.html", self._replay),
            Route("/replay-{key}.jsonl", self._transcript),
        ]

    async def _lobby(self, request: Request) -> Response:
        if "game" not in request.query_params:
            return HTMLResponse(self._layout.render("lobby", offers=playable_games(self._host)))
        return self._form(self._offer(request.query_params), request.query_params)

    async def _sit_down(self, request: Request) -> Response:
        form = await read_form(request)
        offer = self._offer(form)
        try:
            order = offer.order(form)
            await run_in_threadpool(run_prepare_hooks, order.opponents, order.ruleset)
            open_match = OpenMatch(self._host, order)
            return RedirectResponse(f"table-{self._open_matches.open(open_match)}.html", 303)
        except InputError as error:
            status = 503 if isinstance(error, TooManyMatchesError) else 400
            return self._form(offer, form, str(error), status)

    async def _table(self, request: Request) -> Response:
        open_match, key = self._open_match(request), request.path_params["key"]
        words = open_match.order.ruleset.message().descriptions
        values = {"order": open_match.order, "opening": open_match.opening, "descriptions": words}
        return HTMLResponse(self._layout.render("table", key=key, **values))

    async def _news(self, request: Request) -> Response:
        return JSONResponse(
            self._open_match(request).news(number(request.query_params, "since") or 0)
        )

    async def _answer(self, request: Request) -> Response:
        form = await read_form(request)
        with refusing(409):
            self._open_match(request).visitor.answer(
                number(form, "turn") or 0, form.get("action", "")
            )
        return Response(status_code=204)

    async def _leave(self, request: Request) -> Response:
        self._open_matches.close(request.path_params["key"])
        return RedirectResponse("play.html", 303)

    async def _replay(self, request: Request) -> Response:
        open_match = self._open_match(request)
        replay, words = _finished(open_match), open_match.order.ruleset.message().descriptions
        page = run_in_threadpool(viewer_page, self._host, self._layout, "Your match", replay, words)
        return HTMLResponse(await page)

    async def _transcript(self, request: Request) -> Response:
        open_match = self._open_match(request)
        line = write_transcript(_finished(open_match), open_match.secret, None, show_secret=True)
        return PlainTextResponse(f"{line}\n")

    def _offer(self, form: QueryParams) -> GameChoices:
        with refusing(404):
            return GameChoices(self._host, form.get("game", ""))

    def _form(
        self, offer: GameChoices, form: QueryParams, refusal: str = "", status: int = 200
    ) -> Response:
        page = self._layout.render("order", offer=offer, form=form, refusal=refusal)
        return HTMLResponse(page, status)

    def _open_match(self, request: Request) -> OpenMatch:
        if open_match := self._open_matches.find(request.path_params["key"]):
            return open_match
        raise HTTPException(404, _GONE)


def _finished(open_match: OpenMatch) -> Replay:
    if open_match.replay is None:
        raise HTTPException(409, "The replay shows everything, so it waits for the match to end.")
    return open_match.replay
