"""The commands `croupier report` and `croupier web`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.console.logs import get_logger
from croupier.console.stdout import real_stdout
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.text import counted
from croupier_tournament.cli.options import AllowHost, ListenAddress, ListenPort, ValuesFiles

_HANDBACKS_UNDO_ALIASES = (
    "named handbacks can undo the aliases, as their results can be matched with this report's; if"
    " the aliases must hold, give its readers no handbacks, exports or named standings"
)
_UNEVEN_MATCHES = (
    "the bots have played different numbers of matches, so win shares, faults and thinking time are"
    " left out; the width of a bot's intervals still hints at its number"
)


def report(
    context: typer.Context,
    db: Annotated[Path, typer.Argument(metavar="DB", help="A league's database.")],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR",
            help="The folder to write to. It must be new or empty, or hold an earlier report,"
            " which is replaced.",
        ),
    ],
    anonymous: Annotated[
        bool,
        typer.Option(
            "--anonymous",
            help="Replace the bots' names with aliases, leave out who met whom, and print which"
            " alias is whose.",
        ),
    ] = False,
    values: ValuesFiles = None,
    as_json: AsJson = False,
) -> None:
    """Write a league's results as a static web site.

    The site has the standings, a page for each bot, and a sample of the replays.
    """
    from croupier_tournament.web.league.report import make_report
    from croupier_tournament.web.league.report_folder import check_report_folder, write_site

    check_report_folder(out)
    _use_values(context.obj, values, db)
    files, replays, aliases, hides_wins = make_report(context.obj, db, anonymous=anonymous)
    write_site(out, files)
    if anonymous:
        get_logger().warning(_HANDBACKS_UNDO_ALIASES)
    if hides_wins:
        get_logger().warning(_UNEVEN_MATCHES)
    index, size = out / "index.html", sum(map(len, files.values()))
    if as_json:
        print_json({"index": str(index), "bytes": size, "replays": replays, "aliases": aliases})
        return
    if aliases:
        print_table(["alias", "bot"], sorted((alias, name) for name, alias in aliases.items()))
    print_lines(f"Wrote {index}, with {counted(replays, 'replay')}, in {size / 1e6:.1f} MB.")


def web(
    context: typer.Context,
    db: Annotated[
        Path | None,
        typer.Argument(
            metavar="DB",
            help="A database to show, which need not exist yet. Without one, the site only lets you"
            " play against bots.",
        ),
    ] = None,
    port: ListenPort = 8000,
    address: ListenAddress = "127.0.0.1",
    allow_host: AllowHost = None,
    present: Annotated[
        bool,
        typer.Option(
            "--present",
            help="Print the address of a knockout's presentation for a projector, in place of the"
            " front page's, which shows the results.",
        ),
    ] = False,
    keep: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Store the matches that people finish in this database, as `play --db` does.",
        ),
    ] = None,
    notes: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="Show this bot's notes in the viewer, to whoever can open the site. Repeatable.",
        ),
    ] = None,
    values: ValuesFiles = None,
) -> None:
    """Serve live standings, replays and play in a browser."""
    from croupier_tournament.web.server import application, serve

    if present:
        _check_presentable(db)
    _use_values(context.obj, values, db)
    site = application(context.obj, db, [address, *(allow_host or ())], keep, notes or ())
    serve(site, address, port, partial(_announce, page="present.html" if present else ""))


def _use_values(host: Host, files: list[Path] | None, db: Path | None) -> None:
    """Load values for the viewer's chart, and check them against the database if there is one."""
    from croupier_tournament.learn.file import use_values
    from croupier_tournament.store.queries import Store

    played = None
    if files and db and os.path.exists(db):
        with Store.reading(db) as store:
            played = [each.info for each in store.rulesets().values()]
    use_values(host, files or (), played)


def _check_presentable(db: Path | None) -> None:
    from croupier_tournament.store.queries import Store

    if db is None:
        raise InputError("--present needs the database of a knockout; name one")
    with Store.reading(db) as store:
        if not store.format_states():
            raise InputError(
                f'{db} has no series to present; run a league with `format = "knockout"`'
            )


def _announce(url: str, page: str) -> None:
    print_lines(f"Serving {url}{page} until Ctrl-C.")
    real_stdout().flush()
