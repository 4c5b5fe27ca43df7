"""Receiving an upload over HTTP, from a browser's form or from a script."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import TypeAlias

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from croupier_tournament.season import clock, intake
from croupier_tournament.season.intake import MOST_WAITING_A_TEAM, RefusedError
from croupier_tournament.season.packing import Package
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_rows import Team, Upload
from croupier_tournament.store.season_store import SeasonStore
from croupier_tournament.web.requests import MAX_FORM_BYTES, read_number
from croupier_tournament.web.season.forms import read_limited_form

UPLOAD_SECONDS = 600

Authenticate: TypeAlias = Callable[[Request, SeasonStore], Team]
"""Returns the team that made a request, or raises HTTPException."""


class UploadReceiver:
    """Takes uploads in, and bounds what they can cost.

    Each team has its own places for uploads that are arriving, so a slow one holds up no other
    team. They arrive in temporary files, and only one at a time is read into memory and stored.
    """

    def __init__(self, season: Season) -> None:
        self._season = season
        self._arriving = Counter[int]()
        self._storing = asyncio.Lock()

    async def receive(self, request: Request, authenticate: Authenticate) -> Upload:
        """Queue the file in a form's field `bot` for its check, or raise RefusedError.

        Nothing of the body is read until the team is known, and is allowed to upload.
        """
        team = await run_in_threadpool(self._admit, request, authenticate)
        megabytes = self._season.terms.upload_mb
        too_large = RefusedError(
            f"the file is over the limit of {megabytes} MB", HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        )
        most_bytes = megabytes * 10**6 + MAX_FORM_BYTES
        with self._place_for(team):
            form = await read_limited_form(request, most_bytes, UPLOAD_SECONDS, too_large, files=1)
            at = clock.now()
            try:
                if not isinstance(file := form.get("bot"), UploadFile) or not file.filename:
                    message = "Send the bot as a file, in the field `bot` of a multipart form."
                    raise HTTPException(HTTPStatus.BAD_REQUEST, message)
                async with self._storing:
                    return await run_in_threadpool(self._store, request, authenticate, file, at)
            finally:
                await form.close()

    def _admit(self, request: Request, authenticate: Authenticate) -> Team:
        with self._season.reading() as store:
            team = authenticate(request, store)
            intake.check_may_upload(self._season, store, team, clock.now())
        return team

    @contextmanager
    def _place_for(self, team: Team) -> Iterator[None]:
        if self._arriving[team.id] >= MOST_WAITING_A_TEAM:
            raise RefusedError(
                f"{MOST_WAITING_A_TEAM} of your uploads are still arriving; wait for one to finish",
                HTTPStatus.TOO_MANY_REQUESTS,
            )
        self._arriving[team.id] += 1
        try:
            yield
        finally:
            self._arriving[team.id] -= 1

    def _store(
        self, request: Request, authenticate: Authenticate, file: UploadFile, at: float
    ) -> Upload:
        with self._season.reading() as store:
            team = authenticate(request, store)  # The token may have been replaced meanwhile.
        package = Package(file.filename or "", file.file.read())
        return intake.hand_in(self._season, team, package, at)


def own_upload(request: Request, store: SeasonStore, team: Team) -> Upload:
    """Return the upload whose id is in a request's path. Another team's seems not to exist."""
    upload = store.upload(read_number(request.path_params, "id") or 0)
    if upload is None or upload.team != team.id:
        raise HTTPException(HTTPStatus.NOT_FOUND, "Your team has no such upload.")
    return upload


def why_no_upload(season: Season, store: SeasonStore, team: Team) -> str | None:
    """Return the reason why a team's upload would be refused now, if there is one."""
    try:
        intake.check_may_upload(season, store, team, clock.now())
    except RefusedError as refusal:
        return str(refusal)
    return None
