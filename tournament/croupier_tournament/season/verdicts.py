"""Building and checking one upload, and storing its verdict."""

from dataclasses import replace
from pathlib import Path

import filelock

from croupier.console.logs import get_logger
from croupier.errors import InputError, describe_error
from croupier.plugins.host import Host
from croupier.rules.ruleset import Ruleset
from croupier.runner.bot_output import LastLines
from croupier.text import printable
from croupier_tournament.check.bot import check_handed_in
from croupier_tournament.check.report import BotReport
from croupier_tournament.season.builds import UploadBuilds
from croupier_tournament.season.season import Season
from croupier_tournament.store.season_rows import Upload

_LONGEST_REASON, _LONGEST_REPORT = 500, 20_000
_GAMES_HINT = (
    "If the bot is not meant to play every game, list its games in `GAMES` or its bot.toml."
)


def unchecked_rulesets(season: Season, upload: Upload) -> list[Ruleset]:
    """List the league's rulesets in which an upload has not been tested."""
    return [each for each in season.league.rulesets if each.identity not in upload.rulesets]


def check_upload(league_file: Path, host: Host, id: int, database: Path | None = None) -> None:
    """Give a waiting upload its verdict, or test an accepted one in the rulesets added since.

    This runs in a worker process. An InputError means that the machine or the league file is at
    fault, and leaves the upload as it was. `database` is that of `UploadBuilds`.
    """
    season = Season.load(league_file, host)
    season.require_sandbox()
    with season.reading() as store:
        upload = store.upload(id)
        assert upload is not None
        [name] = [team.name for team in store.teams().values() if team.id == upload.team]
    # A server, an import and a final may all find the same upload waiting.
    with filelock.FileLock(UploadBuilds(season).folder / f"team-{upload.team}.lock"):
        with season.reading() as store:
            upload = store.upload(id) or upload
        if upload.reason is None and unchecked_rulesets(season, upload):
            _check(season, UploadBuilds(season, database), name, upload)


def _check(season: Season, builds: UploadBuilds, name: str, upload: Upload) -> None:
    league, log = replace(season.league, rulesets=unchecked_rulesets(season, upload)), LastLines()
    passed = dict.fromkeys((ruleset.identity for ruleset in league.rulesets), False)
    try:
        report = check_handed_in(
            season.host, builds.probed(league, name, upload, log.add), log, league
        )
    except (InputError, OSError):
        raise
    except Exception as error:  # One strange upload must not block its team's queue or the final.
        get_logger().exception("a check failed", team=name, upload=upload.id)
        reason: str | None = f"could not be checked ({describe_error(error)}); tell the organiser"
        text = f"`{name}` {reason}"
    else:
        passed |= {each.rulesets[0].identity: not each.problem for each in report.game_checks}
        reason, text = _reason(report), report.as_text()
        if reason and any(passed.values()):
            text += f"\n{_GAMES_HINT}"
    with season.writing() as store, store.transaction():
        if not upload.is_waiting:
            text = f"{upload.report}\n\nThe games that were added later:\n{text}"
            store.accept(upload, {**upload.rulesets, **passed}, text[-_LONGEST_REPORT:])
        elif reason:
            store.reject(upload, printable(reason, _LONGEST_REASON), text[-_LONGEST_REPORT:])
        else:
            store.accept(upload, passed, text[-_LONGEST_REPORT:])
    if upload.is_waiting:
        get_logger().info("rejected" if reason else "accepted", team=name, upload=upload.id)
        if reason:
            builds.remove(upload)


def _reason(report: BotReport) -> str | None:
    """Say in a line why a bot failed its check, or return None if it passed."""
    if report.absence:
        return f"the bot {report.absence.detail}"
    for check in report.game_checks:
        if problem := check.problem:
            return f"{problem.cause} in {check.rulesets[0]}: {problem.detail}"
    return None
