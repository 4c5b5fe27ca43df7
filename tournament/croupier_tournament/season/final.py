"""A season's final: a new league of each team's last version from before the deadline."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from croupier.bots.entrant import RemoteBot
from croupier.console.logs import get_logger
from croupier.errors import InputError
from croupier.files.reading import file_error
from croupier.files.writing import write_file
from croupier.launch.native import remove_tree
from croupier_tournament.league.load import League
from croupier_tournament.league.times import readable_time
from croupier_tournament.proof.manifest import write_manifest
from croupier_tournament.run.deadline import Deadline
from croupier_tournament.run.league_runner import play_backlog
from croupier_tournament.run.recorder import Recorder, RunSummary, open_league
from croupier_tournament.season import clock
from croupier_tournament.season.check_queue import CheckQueue
from croupier_tournament.season.field import with_versions
from croupier_tournament.season.marks import marks_csv
from croupier_tournament.season.roster import read_roster
from croupier_tournament.season.season import Season
from croupier_tournament.season.verdicts import unchecked_rulesets
from croupier_tournament.store.paths import builds_folder
from croupier_tournament.store.queries import Store
from croupier_tournament.store.season_rows import Final, Team, Upload
from croupier_tournament.store.season_store import SeasonStore


@dataclass(frozen=True)
class FinalFolder:
    """The folder of one final, and the files in it."""

    path: Path

    @property
    def db(self) -> Path:
        return self.path / "final.db"

    @property
    def marks(self) -> Path:
        return self.path / "marks.csv"

    @property
    def manifest(self) -> Path:
        return self.path / "manifest.json"


def play_final(
    season: Season,
    folder: FinalFolder,
    announce: Callable[[str], None],
    *,
    meetings: int | None = None,
    workers: int | None = None,
    dask: str | None = None,
) -> RunSummary:
    """Begin or resume the final in a folder, and close it. One that is closed is left as it is.

    Before any match is played, the season records the hash of the final's secret, and it is passed
    to `announce`.
    """
    if folder.db.resolve() == season.db.resolve():
        raise InputError(
            f"{folder.db} is the season's own database; name another folder with --out"
        )
    try:
        folder.path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise file_error(folder.path, error) from error
    settings, entered = _read_begun(season, folder)
    if settings.get("closed"):
        return RunSummary(0, 0.0)
    entries = _choose_entries(season) if entered is None else entered
    league = _final_league(
        season, folder, entries, meetings or int(str(settings.get("meetings", 0)))
    )
    with open_league(league, season.host, folder.db) as recorder:
        recorder.keeps_notes = False
        _check_all_present(recorder)
        _record(season, Final(recorder.lineup.secret.hash, clock.now(), None))
        announce(recorder.lineup.secret.hash)
        summary = play_backlog(recorder, season.host, workers, dask, Deadline())
        if recorder.backlog.owed:
            raise InputError(f"{folder.db} still has matches to play; run this again")
        with recorder.store.transaction():
            recorder.store.update_settings({"closed": True})
    return summary


def write_results(season: Season, folder: FinalFolder) -> str:
    """Write a closed final's manifest and marks, and return the manifest's hash.

    The marks follow the roster and the thresholds as they are now, so a mistake in either can be
    put right without playing again.
    """
    remove_tree(str(builds_folder(folder.db).resolve()))  # It holds the staff's code.
    roster = read_roster(season.terms.roster)
    with Store.reading(folder.db) as final, season.reading() as store:
        entries, teams = _entries_in(final, store), store.teams()
        versions = {name: upload.version or 0 for name, upload in entries.items()}
        notes = {
            team.name: _why_left_out(store, teams[team.name])
            for team in roster
            if team.name not in entries
        }
        manifest_hash = write_manifest(final, folder.manifest)
        write_file(
            folder.marks,
            marks_csv(roster, season.terms.marks, final, versions, notes),
            private=True,
        )
        secret_hash = final.secret().hash
    _record(season, Final(secret_hash, clock.now(), manifest_hash))
    return manifest_hash


def _read_begun(
    season: Season, folder: FinalFolder
) -> tuple[dict[str, object], dict[str, Upload] | None]:
    """Return the settings and the entries of the final in a folder. None if it has not begun.

    A final keeps the versions that it began with, as a new one would be a second draw.
    """
    if not os.path.exists(folder.db) or not folder.db.stat().st_size:
        return {}, None
    with Store.reading(folder.db) as final, season.reading() as store:
        if not (settings := final.settings()):
            return {}, None
        if settings.get("name") != _final_name(season):
            raise InputError(
                f"{folder.db} is not this season's final; name a new folder with --out"
            )
        teams = store.teams()
        entries = _entries_in(final, store)
        return settings, {name: each for name, each in entries.items() if teams[name].is_playing}


def _entries_in(final: Store, store: SeasonStore) -> dict[str, Upload]:
    """Return the version of each team that is entered in a final, by the team's name."""
    teams, entries = store.teams(), {}
    for bot in final.bots().values():
        if bot.entered and Upload.has_form_of(bot.fingerprint):
            if bot.name not in teams:
                raise InputError(
                    f"{final.path} has the team `{bot.name}`; spell it that way in the roster"
                )
            uploads = {each.fingerprint: each for each in store.uploads(teams[bot.name].id)}
            if bot.fingerprint not in uploads:
                raise InputError(
                    f"{final.path} has a version of `{bot.name}` that {store.path} lacks;"
                    " restore a later backup, or name a new folder with --out"
                )
            entries[bot.name] = uploads[bot.fingerprint]
    return entries


def _choose_entries(season: Season) -> dict[str, Upload]:
    """Wait for the checks that are due, and return each team's last version that was on time."""
    season.require_sandbox()
    CheckQueue(season).drain(SeasonStore.waiting_uploads)
    with season.reading() as store:
        teams = [team for team in store.teams().values() if team.in_roster and team.is_playing]
        entries = {
            team.name: upload
            for team in teams
            for upload in store.uploads(team.id)
            if upload.version and _is_on_time(season, team, upload)
        }
        earlier = len(store.finals())
    if not entries:
        raise InputError(f"{season.league.path}: no team has a working version that was on time")
    if (last := max(season.deadline_of(team) or 0 for team in teams)) > clock.now():
        get_logger().warning("some teams may still hand in", until=readable_time(last))
    if earlier:
        get_logger().warning("the season's pages will list this final beside the earlier ones")
    return entries


def _is_on_time(season: Season, team: Team, upload: Upload) -> bool:
    deadline = season.deadline_of(team)
    return upload.counts_as_on_time or deadline is None or upload.at <= deadline


def _final_league(
    season: Season, folder: FinalFolder, entries: Mapping[str, Upload], meetings: int
) -> League:
    """Make an ordinary league of the entries and the staff's bots, with no seed."""

    def as_stored(store: SeasonStore) -> dict[str, Upload]:
        return {name: store.upload(each.id) or each for name, each in entries.items()}

    CheckQueue(season, folder.db).drain(
        lambda store: [u for u in as_stored(store).values() if unchecked_rulesets(season, u)]
    )
    with season.reading() as store:
        entries = as_stored(store)
    league = with_versions(season, entries, folder.db)
    return replace(
        league,
        name=_final_name(season),
        meetings=meetings or league.meetings,
        seed=None,
        bots=[bot for bot in league.bots if not isinstance(bot, RemoteBot)],
        against=league.against.difference(season.remote_bots),
        season=None,
        is_final=True,
    )


def _final_name(season: Season) -> str:
    return f"{season.league.name}, final"


def _check_all_present(recorder: Recorder) -> None:
    """Refuse to play without a bot that worked before, as the machine is the likelier cause."""
    for id, bot in recorder.store.bots().items():
        if bot.entered and id not in recorder.lineup.bots:
            why = bot.readiness.absence or "did not start"
            raise InputError(
                f"the final cannot go on, as `{bot.name}` {why};"
                f" see its log in {recorder.logs.folder}, and mend the machine or withdraw the bot"
            )


def _record(season: Season, final: Final) -> None:
    with season.writing() as store, store.transaction():
        store.record_final(final)


def _why_left_out(store: SeasonStore, team: Team) -> str:
    if team.is_withdrawn:
        return "The team was withdrawn."
    if not (uploads := store.uploads(team.id)):
        return "The team has no upload."
    if any(upload.version for upload in uploads):
        return "The team had no working version on time when the final began."
    return "None of the team's uploads passed its check."
