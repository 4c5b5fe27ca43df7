"""Taking in a team's upload: its deadline, its limits, and its place in the queue of checks."""

import hashlib
import re
from collections.abc import Sequence
from http import HTTPStatus

from croupier.errors import InputError
from croupier.text import counted
from croupier_tournament.league.times import readable_time
from croupier_tournament.season.packing import Package
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_rows import Team, Upload
from croupier_tournament.store.season_store import SeasonStore

MOST_WAITING_A_TEAM = 3
"""The limit on the queue. It is set for each team, so that no team can take another's place."""
MOST_VERSIONS = 60_000
"""The schedule numbers the versions of all bots with 16 bits."""

_DAY_SECONDS = 24 * 60 * 60


class RefusedError(InputError):
    """An upload that is turned away unchecked. The message is for the team."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.FORBIDDEN) -> None:
        super().__init__(message)
        self.status = status


def hand_in(season: Season, team: Team, package: Package, at: float) -> Upload:
    """Queue a team's upload that arrived at the time `at`, or raise RefusedError.

    The upload is on the disk by the time that this returns.
    """
    with season.writing() as store, store.transaction():
        team = store.teams()[team.name]
        check_may_upload(season, store, team, at)
        return enqueue(season, store, team, package, at)


def check_may_upload(season: Season, store: SeasonStore, team: Team, at: float) -> None:
    """Raise RefusedError if a team may not upload anything at the time `at`."""
    check_may_hand_in(season, store, team, at)
    uploads, limit = store.uploads(team.id), season.terms.uploads_a_day
    if len(recent := _recent_times(uploads, at)) >= limit:
        raise RefusedError(
            f"the limit is {counted(limit, 'upload')} in 24 hours; try again after"
            f" {readable_time(recent[-limit] + _DAY_SECONDS + 60)}",
            HTTPStatus.TOO_MANY_REQUESTS,
        )
    if sum(upload.is_waiting for upload in uploads) >= MOST_WAITING_A_TEAM:
        raise RefusedError(
            f"{MOST_WAITING_A_TEAM} of your uploads are waiting for their checks;"
            " try again when one has its verdict",
            HTTPStatus.TOO_MANY_REQUESTS,
        )


def uploads_left(season: Season, uploads: Sequence[Upload], at: float) -> int:
    """Count the further uploads that the daily limit allows a team with these ones."""
    return max(0, season.terms.uploads_a_day - len(_recent_times(uploads, at)))


def _recent_times(uploads: Sequence[Upload], at: float) -> list[float]:
    return sorted(u.at for u in uploads if not u.is_imported and u.at > at - _DAY_SECONDS)


def check_may_hand_in(season: Season, store: SeasonStore, team: Team, at: float | None) -> None:
    """Apply the rules that hold for imports too. `at` is None for one that counts as on time."""
    if store.settings().get("closed"):
        raise RefusedError("the season is closed")
    if not team.in_roster:
        raise RefusedError(f"`{team.name}` is not a team of the roster; ask the organiser")
    if team.is_withdrawn:
        raise RefusedError(f"`{team.name}` is withdrawn; ask the organiser")
    if at is not None and (deadline := season.deadline_of(team)) is not None and at > deadline:
        raise RefusedError(
            f"the deadline passed at {readable_time(deadline)}; ask the organiser for an extension"
        )


def enqueue(
    season: Season,
    store: SeasonStore,
    team: Team,
    package: Package,
    at: float,
    *,
    is_imported: bool = False,
    counts_as_on_time: bool = False,
) -> Upload:
    """Store an upload inside the caller's transaction, unless it is over a limit on size."""
    terms, size = season.terms, len(package.content)
    too_large = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    if size > terms.upload_mb * 10**6:
        raise RefusedError(f"the file is over the limit of {terms.upload_mb} MB", too_large)
    stored = sum(upload.size for upload in store.uploads(team.id) if upload.reason is None)
    if stored + size > terms.team_mb * 10**6:
        raise RefusedError(
            f"your versions would take over {terms.team_mb} MB in all; hand in a smaller bot, or"
            " ask the organiser to raise `team_mb`",
            too_large,
        )
    if store.version_count() >= MOST_VERSIONS:
        raise RefusedError(f"the season has reached its limit of {MOST_VERSIONS:,} versions")
    digest, name = digest_of(package), _stored_name(package.file_name)
    flags = is_imported, counts_as_on_time
    upload = Upload(0, team.id, at, *flags, name, size, digest, None, None, {}, "")
    return store.add_upload(upload, package.content)


def digest_of(package: Package) -> str:
    """Return the SHA-256 hash of an upload, which a team can compare with that of its own file."""
    return hashlib.sha256(package.content).hexdigest()


def _stored_name(sent: str) -> str:
    """Return `bot` with the suffix of the name that was sent, which says what the file is.

    The rest is dropped, as it could be a path or a member's name, and tracebacks would show it.
    """
    suffix = re.search(r"(\.tar)?\.[a-z0-9+]{1,10}$", sent.strip().lower())
    return "bot" + (suffix[0] if suffix else "")
