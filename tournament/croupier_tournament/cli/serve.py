"""The command `croupier serve`."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.options import MoveSeconds, NoClock
from croupier.cli.output import AsJson, print_json, print_lines, print_table
from croupier.console.stdout import real_stdout
from croupier.errors import InputError
from croupier.match.settings import settings_with_clock
from croupier_tournament.cli.options import (
    DatabaseOption,
    ListenAddress,
    ListenPort,
    TlsCertificate,
    TlsKey,
)
from croupier_tournament.store.paths import database_for


def serve(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="LEAGUE.toml",
            help="A league file with remote bots. Omit it to run a practice server.",
        ),
    ] = None,
    db: DatabaseOption = None,
    host: ListenAddress = "127.0.0.1",
    port: ListenPort = 7447,
    tls_cert: TlsCertificate = None,
    tls_key: TlsKey = None,
    new_token: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Replace this bot's token. Repeatable.")
    ] = None,
    move_seconds: MoveSeconds = None,
    no_clock: NoClock = False,
    as_json: AsJson = False,
) -> None:
    """Run a practice server, or a league for remote bots.

    A remote bot is run by its author, who connects it with `croupier connect`.
    """
    from croupier.runner.event_loop import run_async
    from croupier.runner.practice_server import serve_practice
    from croupier.server.endpoint import Endpoint

    endpoint = Endpoint.of(host, port, tls_cert, tls_key)
    announce = partial(_announce, as_json=as_json)
    if file is None:
        if db or new_token:
            raise InputError("--db and --new-token are for a league; name its file too")
        settings = settings_with_clock(move_seconds, no_clock=no_clock)
        return run_async(serve_practice(context.obj, endpoint, settings, announce))
    if move_seconds is not None:
        raise InputError(f"a league takes `move_seconds` from its file; set it in {file}")

    from croupier.console.logs import get_logger
    from croupier_tournament.cli.league import print_outcome
    from croupier_tournament.league.load import load_league
    from croupier_tournament.league.qualify import with_qualifiers
    from croupier_tournament.run.recorder import open_league
    from croupier_tournament.run.served_league import check_servable, serve_league

    league = load_league(file, context.obj, db)
    if league.season:
        raise InputError(f"{file} is a season; use `croupier season serve {file}`")
    path = database_for(file, db)
    league = with_qualifiers(league, context.obj, path)
    check_servable(league)
    settings = replace(league.settings, move_seconds=math.inf) if no_clock else league.settings
    with open_league(league, context.obj, path) as recorder:
        if no_clock:
            get_logger().warning("--no-clock is set, but these matches still count in the league")
        run_async(serve_league(recorder, endpoint, settings, new_token or [], announce))
    if not as_json:
        print_outcome(path, recorder.summary(), as_json=False)
    return None


def _announce(address: str, tokens: dict[str, str], *, as_json: bool) -> None:
    if as_json:
        print_json({"address": address, "tokens": tokens})
        return
    print_lines(f"Listening on {address}. Ctrl-C stops the server.")
    if tokens:
        print_lines("", "These tokens are shown only now:", "")
        print_table(["bot", "token"], tokens.items())
        print_lines("")
    real_stdout().flush()
