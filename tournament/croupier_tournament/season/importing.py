"""Handing in a course's download on behalf of each team in it."""

from pathlib import Path
from typing import Any

from croupier_tournament.season import clock
from croupier_tournament.season.check_queue import CheckQueue
from croupier_tournament.season.downloads import Submission, open_download
from croupier_tournament.season.intake import (
    RefusedError,
    check_may_hand_in,
    digest_of,
    enqueue,
)
from croupier_tournament.season.roster import read_roster
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_rows import Upload
from croupier_tournament.store.season_store import SeasonStore


def import_download(season: Season, path: Path, at: float | None) -> dict[str, Any]:
    """Hand in and check each team's work, and return the document that `--json` prints.

    `at` dates the work. Without it, the work is dated now but counts as on time. Importing the same
    work again changes nothing, so an import that is interrupted can simply be repeated.
    """
    season.require_sandbox()
    roster, most_bytes = read_roster(season.terms.roster), season.terms.upload_mb * 10**6
    uploads: dict[str, Upload] = {}
    verdicts: dict[str, dict[str, object]] = {}
    with open_download(path, roster, most_bytes) as download, season.writing() as store:
        for submission in download.submissions:
            try:
                with store.transaction():
                    uploads[submission.team] = _hand_in(season, store, submission, at)
            except RefusedError as error:
                verdicts[submission.team] = {
                    "accepted": False,
                    "version": None,
                    "reason": str(error),
                }
    ids = {upload.id for upload in uploads.values()}
    teams = {upload.team for upload in uploads.values()}
    CheckQueue(season).drain(
        lambda store: [u for u in store.waiting_uploads() if u.team in teams and u.id <= max(ids)]
    )
    with season.reading() as store:
        verdicts |= {name: (store.upload(u.id) or u).verdict() for name, u in uploads.items()}
    return {
        "teams": [{"team": name} | verdicts[name] for name in sorted(verdicts)],
        "unmatched": list(download.unmatched),
        "missing": [team.name for team in roster if team.name not in verdicts],
    }


def _hand_in(season: Season, store: SeasonStore, work: Submission, at: float | None) -> Upload:
    """Queue a team's work, or return the upload that an earlier import made of it."""
    if work.package is None:
        raise RefusedError(str(work.problem))
    team, now = store.teams()[work.team], clock.now()
    imported = [u for u in store.uploads(team.id) if u.is_imported and u.reason is None]
    if imported and imported[-1].digest == digest_of(work.package):
        return imported[-1]
    check_may_hand_in(season, store, team, at)
    # Before the season's deadline, the mark can only refer to some earlier date of the course's.
    if work.is_late and team.extension is None and now > (season.deadline_of(team) or now):
        raise RefusedError(
            "the download marks it as late; to take it, give the team a `deadline` in the roster"
        )
    dated = now if at is None else at
    return enqueue(
        season, store, team, work.package, dated, is_imported=True, counts_as_on_time=at is None
    )
