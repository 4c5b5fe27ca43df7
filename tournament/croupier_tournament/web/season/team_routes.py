"""The pages that only a team that has signed in may see. None of their paths names a team."""

from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from croupier.text import printable_lines
from croupier_tournament.season import clock
from croupier_tournament.season.intake import uploads_left
from croupier_tournament.season.season import Season
from croupier_tournament.store.bot_logs import log_file_name
from croupier_tournament.store.paths import logs_folder
from croupier_tournament.store.season_rows import Team
from croupier_tournament.web.league.highlights import REASONS
from croupier_tournament.web.rendering import Layout, bot_page
from croupier_tournament.web.season.chart import rating_charts
from croupier_tournament.web.season.sign_in import signed_in_team
from croupier_tournament.web.season.snapshot import LatestSnapshot
from croupier_tournament.web.season.team_record import TeamRecords
from croupier_tournament.web.season.uploads import UploadReceiver, own_upload, why_no_upload

_LOG_BYTES_SHOWN = 2000


class TeamRoutes:
    """Serves a team's page, the report of each of its uploads, and its log."""

    def __init__(
        self, season: Season, layout: Layout, latest: LatestSnapshot, receiver: UploadReceiver
    ) -> None:
        self._season = season
        self._layout = layout
        self._latest = latest
        self._receiver = receiver
        self._records = TeamRecords()
        self.routes = [
            Route("/team.html", self._team),
            Route("/upload", self._hand_in, methods=["POST"]),
            Route("/upload-{id}.html", self._upload),
            Route("/log.txt", self._log),
        ]

    def _team(self, request: Request) -> Response:
        season, snapshot = self._season, self._latest.snapshot
        with season.reading() as store:
            team = signed_in_team(request, store)
            uploads, refusal = store.uploads(team.id), why_no_upload(season, store, team)
            charts, record = rating_charts(store, team), self._records.of(store, team, snapshot)
        rated = snapshot.fingerprints.get(team.name)
        absent, incidents = (
            [each for each in snapshot.private.get(key, ()) if each["bot"] == team.name]
            for key in ("absent", "incidents")
        )
        page = self._layout.render(
            "season/team",
            name=season.league.name,
            terms=season.terms,
            team=team,
            deadline=season.deadline_of(team),
            uploads=uploads,
            uploads_left=uploads_left(season, uploads, clock.now()),
            refusal=refusal,
            rated_version=next((u.version for u in uploads if u.fingerprint == rated), None),
            snapshot=snapshot.league,
            public_page=bot_page(team.name),
            reasons=REASONS,
            charts=charts,
            record=record,
            absent=absent,
            incidents=incidents,
            log=self._read_log(team, _LOG_BYTES_SHOWN),
        )
        return HTMLResponse(page)

    async def _hand_in(self, request: Request) -> Response:
        await self._receiver.receive(request, signed_in_team)
        return RedirectResponse("team.html", HTTPStatus.SEE_OTHER)

    def _upload(self, request: Request) -> Response:
        with self._season.reading() as store:
            team = signed_in_team(request, store)
            upload = own_upload(request, store, team)
        return HTMLResponse(self._layout.render("season/upload", team=team, upload=upload))

    def _log(self, request: Request) -> Response:
        with self._season.reading() as store:
            team = signed_in_team(request, store)
        return PlainTextResponse(self._read_log(team))

    def _read_log(self, team: Team, last_bytes: int | None = None) -> str:
        """Return what a team's bot has printed in play, or the whole lines at the end of that."""
        try:
            log = (logs_folder(self._season.db) / log_file_name(team.name)).read_bytes()
        except OSError:
            return ""
        if last_bytes and len(log) > last_bytes:
            part, _, whole_lines = log[-last_bytes:].partition(b"\n")
            log = whole_lines or part
        return printable_lines(log.decode(errors="replace"))
