"""`croupier report` and `croupier web`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.console.stdout import real_stdout
from croupier.text import counted


def report(
    context: typer.Context,
    db: Annotated[Path, typer.Argument(metavar="DB", help="A league's database.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="A new or empty folder, or an earlier report.")
    ],
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Replace the bots' names, and print the key.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Write a league's standings and a sample of its replays as a static site."""
    from croupier_tournament.web.league.report import make_report
    from croupier_tournament.web.league.report_folder import check_free, write_site

    check_free(out)
    files, replays, aliases = make_report(context.obj, db, anonymous=anonymous)
    write_site(out, files)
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
        Path | None, typer.Argument(metavar="DB", help="Without one, there is only the table.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any that is free.")
    ] = 8000,
    address: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="Where to listen.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that browsers may use. Repeatable."),
    ] = None,
) -> None:
    """Serve live standings, every replay, and a table to play at."""
    from croupier_tournament.web.server import application, serve

    serve(application(context.obj, db, [address, *(allow_host or ())]), address, port, _announce)


def _announce(url: str) -> None:
    print_lines(f"Serving {url} until Ctrl-C.")
    real_stdout().flush()
