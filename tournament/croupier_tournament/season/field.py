"""Turning a season into an ordinary league, whose bots include one version for each team."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from croupier.bots.entrant import RemoteBot
from croupier_tournament.league.load import League
from croupier_tournament.season.builds import UploadBuilds
from croupier_tournament.season.season import Season
from croupier_tournament.store.bot_logs import BotLogs
from croupier_tournament.store.season_rows import Upload
from croupier_tournament.store.season_store import SeasonStore


def current_versions(store: SeasonStore) -> dict[str, Upload]:
    """Return the latest version of each team that is playing and has one, by the team's name."""
    latest = store.latest_versions()
    teams = [team for team in store.teams().values() if team.in_roster and team.is_playing]
    return {team.name: latest[team.id] for team in teams if team.id in latest}


def current_league(season: Season) -> League:
    """Return the league as it stands: the file's bots, and the teams' latest versions."""
    with season.reading() as store:
        versions = current_versions(store)
        withdrawn = {team.name for team in store.teams().values() if team.is_withdrawn}
    league = with_versions(season, versions, season.db)
    bots = [b for b in league.bots if not (isinstance(b, RemoteBot) and b.name in withdrawn)]
    return replace(league, bots=bots)


def with_versions(season: Season, versions: Mapping[str, Upload], database: Path) -> League:
    """Build these versions beside `database`, and return the season's league with them in it."""
    season.require_sandbox()
    builds, logs = UploadBuilds(season, database), BotLogs(database)
    try:
        ready = [builds.ready(name, upload, logs.add) for name, upload in versions.items()]
    finally:
        logs.save()
    league = season.league
    bots = sorted([*league.bots, *(each.bot for each in ready)], key=lambda bot: bot.name)
    # A pattern in `against` was matched before the teams were added, so no team is in it.
    return replace(league, bots=bots, checked={each.bot.name: each.readiness for each in ready})
