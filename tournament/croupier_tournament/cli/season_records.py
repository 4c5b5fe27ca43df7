"""The commands `croupier season history`, `season backup` and `season restore`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.errors import InputError, match_name
from croupier.text import counted
from croupier_tournament.cli.options import Database
from croupier_tournament.league.times import iso_time, readable_time
from croupier_tournament.standings.document import ruleset_title, score_text

if TYPE_CHECKING:
    from croupier_tournament.season.backup import Contents
    from croupier_tournament.store.season_rows import Team
    from croupier_tournament.store.season_store import SeasonStore

_SeasonFile = Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The season's file.")]


def history(
    db: Database,
    team: Annotated[
        str | None,
        typer.Argument(metavar="TEAM", help="Show only this team, and compare its last versions."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print each team's versions, and the ratings that they earned."""
    from croupier_tournament.store.season_store import SeasonStore

    with SeasonStore.reading(db) as store:
        if not (teams := store.teams()):
            raise InputError(f"{db} holds no season, as it has no teams; check the path")
        if team is None:
            latest = store.latest_versions()
            chosen = [each for each in teams.values() if each.is_listed or each.id in latest]
        else:
            chosen = [teams[match_name("team", team, teams)]]
        if as_json:
            print_json({"teams": [_team_json(store, each) for each in chosen]})
        else:
            _print_versions(store, chosen)
            if team is not None:
                _print_comparisons(store, chosen[0])


def backup(
    league: _SeasonFile,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A new file, or an earlier backup to replace.")
    ],
    as_json: AsJson = False,
) -> None:
    """Copy a season's database, with every accepted upload, into one file.

    The season can go on meanwhile. Keep the file private, as it holds the teams' code.
    """
    from croupier_tournament.season.backup import back_up
    from croupier_tournament.store.paths import season_database

    contents = back_up(season_database(league), out)
    if as_json:
        print_json({"file": str(out)} | contents._asdict())
    else:
        print_lines(f"Wrote {out}, with {_describe(contents)}.")


def restore(
    context: typer.Context,
    league: _SeasonFile,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A file written by `croupier season backup`.")
    ],
    as_json: AsJson = False,
) -> None:
    """Put a backup in the place of a season's database, which is kept under another name.

    Stop the server first.
    """
    from croupier_tournament.league.load import load_league
    from croupier_tournament.season.backup import restore
    from croupier_tournament.season.season import Season

    season = Season(load_league(league, context.obj), context.obj)
    contents, kept = restore(season, file)
    if as_json:
        print_json({"file": str(season.db), "replaced": kept and str(kept)} | contents._asdict())
        return
    print_lines(f"Restored {season.db} from {file}, with {_describe(contents)}.")
    if kept:
        print_lines(f"The database that it replaces is kept as {kept}.")
    print_lines("Any upload, withdrawal or change of token since the backup must be made again.")


def _describe(contents: Contents) -> str:
    waiting = f", and {counted(contents.waiting, 'upload')} to check" if contents.waiting else ""
    return (
        f"{counted(contents.versions, 'version')} from {counted(contents.teams, 'team')}{waiting}"
    )


def _team_json(store: SeasonStore, team: Team) -> dict[str, Any]:
    from croupier_tournament.season.history import ratings_of

    rulesets = {id: each.info.as_json() for id, each in store.listed_rulesets().items()}
    versions = [{"version": version, "at": iso_time(at)} for version, at in _versions(store, team)]
    ratings = [
        {"at": iso_time(point.at), "version": point.version, "rating": point.rating}
        | {"rating_interval": [point.low, point.high]}
        | {"rank_by": "score" if point.is_score else "wins"}
        | rulesets[point.ruleset]
        for point in ratings_of(store, team.id)
    ]
    return {"team": team.name, "playing": team.is_playing, "versions": versions, "ratings": ratings}


def _versions(store: SeasonStore, team: Team) -> list[tuple[int, float]]:
    return sorted((each.version, each.at) for each in store.uploads(team.id) if each.version)


def _print_versions(store: SeasonStore, teams: list[Team]) -> None:
    """Print a table for each ruleset, with the last rating of each version."""
    from croupier_tournament.season.history import ratings_of

    last = {
        (team.id, point.ruleset, point.version): [
            (written := score_text if point.is_score else round)(point.rating),
            f"{written(point.low)} to {written(point.high)}",
            readable_time(point.at),
        ]
        for team in teams
        for point in ratings_of(store, team.id)
    }
    versions = [
        (team, version, handed_in)
        for team in teams
        for version, handed_in in [(n, readable_time(at)) for n, at in _versions(store, team)]
        or [(0, "remote" if team.is_remote else "nothing yet")]
    ]
    rulesets = {id: each.info for id, each in store.listed_rulesets().items()}
    titles = {id: ruleset_title(info.as_json()) for id, info in rulesets.items()}
    for ruleset, title in (titles or {0: "No match has been played yet."}).items():
        print_lines(title)
        rows = [
            [team.name, version or "", handed_in, *last.get((team.id, ruleset, version), [])]
            for team, version, handed_in in versions
        ]
        by_score = ruleset in rulesets and rulesets[ruleset].rank_by == "score"
        heading = ">mean score" if by_score else ">rating"
        print_table(["team", ">version", "handed in", heading, "95% interval", "as of"], rows)
        print_lines("")
    if gone := [team.name for team in teams if not team.is_playing]:
        print_lines(f"No longer playing: {', '.join(gone)}.")
    print_lines("Each rating is that version's last, and is relative to the field of that time.")


def _print_comparisons(store: SeasonStore, team: Team) -> None:
    from croupier_tournament.season.comparison import compare_versions

    rulesets = store.rulesets()
    for each in compare_versions(store, team):
        print_lines(f"{ruleset_title(rulesets[each.ruleset].info.as_json())}: {each.describe()}")
