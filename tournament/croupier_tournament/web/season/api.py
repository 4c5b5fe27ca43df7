"""The routes for scripts, such as `croupier submit`. They take a token, and ignore cookies."""

from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from croupier.server.tokens import token_hash
from croupier_tournament.league.times import iso_time
from croupier_tournament.season import clock
from croupier_tournament.season.intake import uploads_left
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_rows import Team, Upload
from croupier_tournament.store.season_store import SeasonStore
from croupier_tournament.web.season.uploads import UploadReceiver, own_upload, why_no_upload


class ApiRoutes:
    """Tells a team its terms, takes its uploads, and gives their verdicts, in JSON."""

    def __init__(self, season: Season, receiver: UploadReceiver) -> None:
        self._season = season
        self._receiver = receiver
        self.routes = [
            Route("/api/team", self._team),
            Route("/api/uploads", self._hand_in, methods=["POST"]),
            Route("/api/uploads/{id}", self._upload),
        ]

    def _team(self, request: Request) -> Response:
        season = self._season
        with season.reading() as store:
            team = _bearer(request, store)
            uploads, refusal = store.uploads(team.id), why_no_upload(season, store, team)
        deadline = season.deadline_of(team)
        return JSONResponse(
            {
                "team": team.name,
                "deadline": None if deadline is None else iso_time(deadline),
                "upload_mb": season.terms.upload_mb,
                "uploads_left": uploads_left(season, uploads, clock.now()),
                "refusal": refusal,
                "uploads": list(map(_as_json, uploads)),
            }
        )

    async def _hand_in(self, request: Request) -> Response:
        upload = await self._receiver.receive(request, _bearer)
        return JSONResponse(_as_json(upload), HTTPStatus.ACCEPTED)

    def _upload(self, request: Request) -> Response:
        with self._season.reading() as store:
            upload = own_upload(request, store, _bearer(request, store))
        return JSONResponse(_as_json(upload) | {"report": upload.report})


def _bearer(request: Request, store: SeasonStore) -> Team:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (team := store.team_with_token(token_hash(token))):
        return team
    message = "Send your team's present token, as `Authorization: Bearer TOKEN`."
    raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})


def _as_json(upload: Upload) -> dict[str, object]:
    facts = {"id": upload.id, "at": iso_time(upload.at), "sha256": upload.digest}
    return facts | {"waiting": upload.is_waiting} | upload.verdict()
