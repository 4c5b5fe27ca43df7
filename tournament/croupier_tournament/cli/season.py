"""The commands `croupier season serve`, `import`, `token`, `withdraw` and `final`."""

from __future__ import annotations

from datetime import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.console.logs import get_logger
from croupier.console.stdout import real_stdout
from croupier.errors import errors_at
from croupier.text import counted
from croupier_tournament.cli.options import (
    AllowHost,
    Dask,
    ListenAddress,
    ListenPort,
    TlsCertificate,
    TlsKey,
    Workers,
)

if TYPE_CHECKING:
    from croupier_tournament.season.season import Season

_SeasonFile = Annotated[
    Path, typer.Argument(metavar="LEAGUE.toml", help="A league file that has a `roster`.")
]


def serve(
    context: typer.Context,
    file: _SeasonFile,
    address: ListenAddress = "127.0.0.1",
    port: ListenPort = 8000,
    allow_host: AllowHost = None,
    tls_cert: TlsCertificate = None,
    tls_key: TlsKey = None,
    bot_port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65_535,
            help="The port for remote bots, if the league file has any. The default is 7447, or"
            " any free port if --port is 0.",
        ),
    ] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Serve a season's pages, take uploads and play, until stopped.

    Each team that has no token is given one, which is shown only once.
    """
    from croupier_tournament.season.bot_port import BotPort
    from croupier_tournament.season.service import in_service, sole_server
    from croupier_tournament.season.teams import issue_tokens
    from croupier_tournament.web import server
    from croupier_tournament.web.season.site import open_site

    season = _open(context, file)
    season.require_sandbox()
    number = bot_port if bot_port is not None else port and 7447
    bots = BotPort.of(season, address, number, tls_cert, tls_key)
    tls = (tls_cert, tls_key) if tls_cert and tls_key else None
    if not tls and not bots.endpoint().is_loopback:
        get_logger().warning(
            "without TLS, anyone on the network can read tokens and uploads;"
            " give --tls-cert and --tls-key"
        )

    def announce(url: str) -> None:
        with season.writing() as store, store.transaction():
            tokens = issue_tokens(store)
        remote = {"bot_address": bots.address} if season.remote_bots else {}
        if as_json:
            print_json({"url": url.removesuffix("/"), "tokens": tokens} | remote)
        else:
            print_lines(f"Serving {url} until Ctrl-C.")
            print_lines(*(f"Remote bots connect to {each}." for each in remote.values()))
            _print_tokens(tokens)
        real_stdout().flush()

    with (
        sole_server(season),
        open_site(season, [address, *(allow_host or ())], is_https=bool(tls)) as site,
        in_service(season, workers, bots),
    ):
        server.serve(site, address, port, announce, tls)


def import_(
    context: typer.Context,
    file: _SeasonFile,
    path: Annotated[
        Path,
        typer.Argument(
            metavar="PATH",
            help="A download from Canvas, Moodle or GitHub Classroom, as a zip or a folder.",
        ),
    ],
    at: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="When the work was handed in, such as 2027-02-01T18:00. By default, it counts as"
            " on time unless the download marks it as late.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Hand in and check each team's work from a course's download."""
    from croupier_tournament.league.times import parse_time
    from croupier_tournament.season.importing import import_download

    with errors_at("--at"):
        moment = None if at is None else parse_time(at, without_time=time.min).timestamp()
    document = import_download(_open(context, file), path, moment)
    if as_json:
        print_json(document)
        return
    teams = document["teams"]
    verdicts = [each["reason"] or f"accepted as version {each['version']}" for each in teams]
    for each, verdict in zip(teams, verdicts, strict=True):
        print_lines(f"{each['team']}: {'' if each['accepted'] else 'not accepted: '}{verdict}")
    if document["missing"]:
        print_lines(f"Nothing was found for {', '.join(document['missing'])}.")
    if document["unmatched"]:
        print_lines("These match no `id`, `name`, `repository` or `team` of the roster:")
        print_lines(*(f"  {name}" for name in document["unmatched"]))
    accepted = sum(each["accepted"] for each in teams)
    print_lines(f"Accepted the work of {accepted} of {counted(len(teams), 'team')}.")


def token(
    context: typer.Context,
    file: _SeasonFile,
    team: Annotated[
        str | None, typer.Argument(metavar="TEAM", help="The team whose token is to be replaced.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Add the tokens to this CSV file, which only you can read, and do not show them.",
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Issue the missing tokens, or replace one team's."""
    from croupier_tournament.season.teams import issue_tokens
    from croupier_tournament.season.token_file import save_tokens

    with _open(context, file).writing() as store, store.transaction():
        tokens = issue_tokens(store, team)
        if out:
            save_tokens(out, tokens)
    if as_json:
        print_json({"teams": list(tokens), "tokens": {} if out else tokens})
    elif not tokens:
        print_lines("Every team has a token. To replace one, name the team.")
    elif out:
        print_lines(f"Wrote {counted(len(tokens), 'new token')} to {out}.")
    else:
        _print_tokens(tokens)


def withdraw(
    context: typer.Context,
    file: _SeasonFile,
    team: Annotated[str, typer.Argument(metavar="TEAM", help="The team's name.")],
    why: Annotated[str, typer.Option(metavar="TEXT", help="The reason, which is made public.")],
    undo: Annotated[bool, typer.Option("--undo", help="Put a withdrawn team back.")] = False,
    as_json: AsJson = False,
) -> None:
    """Take a team out of a season, and leave a public note.

    Its matches stop counting and its uploads are refused, but nothing is deleted.
    """
    from croupier_tournament.season.teams import set_withdrawn

    with _open(context, file).writing() as store:
        name = set_withdrawn(store, team, why, is_withdrawn=not undo).name
    if as_json:
        print_json({"team": name, "withdrawn": not undo})
    else:
        print_lines(f"`{name}` is {'back in the season' if undo else 'withdrawn'}.")


def final(
    context: typer.Context,
    file: _SeasonFile,
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR",
            help="The folder for final.db, marks.csv and manifest.json. Name it again to resume.",
        ),
    ],
    meetings: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=10_000_000, help="Use this in place of the file's `meetings`."
        ),
    ] = None,
    workers: Workers = None,
    dask: Dask = None,
    as_json: AsJson = False,
) -> None:
    """Play a season's final, and write its marks and its manifest.

    Each team plays its last working version from before the deadline, with new dice.
    """
    from croupier_tournament.cli.standings_text import print_standings
    from croupier_tournament.season.final import FinalFolder, play_final, write_results
    from croupier_tournament.standings.summary import read_standings

    def announce(secret_hash: str) -> None:
        if not as_json:  # It is in the log too.
            print_lines(f"The SHA-256 of this final's secret is {secret_hash}.")
            real_stdout().flush()

    season, folder = _open(context, file), FinalFolder(out)
    summary = play_final(season, folder, announce, meetings=meetings, workers=workers, dask=dask)
    manifest_hash = write_results(season, folder)
    document = read_standings(folder.db) | summary._asdict()
    if as_json:
        print_json(document | {"manifest_hash": manifest_hash})
        return
    print_standings(document)
    print_lines(
        f"The final is closed, and its replays are in {folder.db}.",
        f"The marks are in {folder.marks}. Keep that file private.",
        f"The SHA-256 of {folder.manifest} is {manifest_hash}.",
    )


def _open(context: typer.Context, file: Path) -> Season:
    from croupier_tournament.league.load import load_league
    from croupier_tournament.season.season import Season

    return Season.open(load_league(file, context.obj), context.obj)


def _print_tokens(tokens: dict[str, str]) -> None:
    if tokens:
        print_lines("These tokens are shown only now:", "")
        print_table(["team", "token"], tokens.items())
