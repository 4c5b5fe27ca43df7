"""`croupier serve`."""

from __future__ import annotations

import math
import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from croupier.cli.options import MoveSeconds, NoClock
from croupier.cli.output import AsJson, print_json, print_table
from croupier.errors import InputError
from croupier.match.settings import settings_with_clock
from croupier_tournament.cli.options import DatabaseOption

if TYPE_CHECKING:
    from croupier.match.settings import MatchSettings
    from croupier.plugins.host import Host
    from croupier.server.endpoint import Endpoint


def serve(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="LEAGUE.toml", help="A league with remote bots.")
    ] = None,
    db: DatabaseOption = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets in other machines.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65_535, help="0 takes any that is free.")
    ] = 7447,
    tls_cert: Annotated[Path | None, typer.Option(metavar="FILE", help="For TLS, as PEM.")] = None,
    tls_key: Annotated[Path | None, typer.Option(metavar="FILE", help="Its key.")] = None,
    new_token: Annotated[
        list[str] | None, typer.Option(metavar="BOT", help="Replace this bot's token. Repeatable.")
    ] = None,
    move_seconds: MoveSeconds = None,
    no_clock: NoClock = False,
    as_json: AsJson = False,
) -> None:
    """Run a league for bots that dial in, or without a file, a practice server."""
    import asyncio

    from croupier.server.endpoint import Endpoint

    endpoint = Endpoint.of(host, port, tls_cert, tls_key)
    announce = partial(_announce, as_json=as_json, out=sys.stdout)
    if file is None:
        if db or new_token:
            raise InputError("--db and --new-token are for a league; name its file too")
        settings = settings_with_clock(move_seconds, no_clock=no_clock)
        return asyncio.run(_practise(context.obj, endpoint, settings, announce))
    if move_seconds is not None:
        raise InputError(f"a league takes `move_seconds` from its file; set it in {file}")

    from croupier.console.logs import get_logger
    from croupier_tournament.cli.league import print_outcome
    from croupier_tournament.cli.options import database_for
    from croupier_tournament.league.load import load_league
    from croupier_tournament.run.recorder import open_league
    from croupier_tournament.run.served_league import check_servable, serve_league

    league, path = load_league(file, context.obj), database_for(file, db)
    check_servable(league)
    settings = replace(league.settings, move_seconds=math.inf) if no_clock else league.settings
    with open_league(league, context.obj, path) as recorder:
        if no_clock:
            get_logger().warning("there is no clock, and these matches will count all the same")
        asyncio.run(serve_league(recorder, endpoint, settings, new_token or [], announce))
    if not as_json:
        print_outcome(path, recorder.summary(), as_json=False)
    return None


async def _practise(
    host: Host, endpoint: Endpoint, settings: MatchSettings, announce: partial[None]
) -> None:
    import asyncio

    from croupier.protocol.constants import TOKEN_VARIABLE
    from croupier.runner.practice_server import PracticeServer
    from croupier.server.endpoint import serving
    from croupier.server.remote_bots import new_token

    token = None if endpoint.is_loopback else new_token()
    token = os.environ.get(TOKEN_VARIABLE) or token
    async with serving(endpoint, PracticeServer(host, settings, token).admit, settings) as address:
        announce(address, {"everyone": token} if token else {})
        await asyncio.Event().wait()


def _announce(address: str, tokens: dict[str, str], *, as_json: bool, out: TextIO) -> None:
    from contextlib import redirect_stdout

    with redirect_stdout(out):
        if as_json:
            print_json({"address": address, "tokens": tokens})
        else:
            print(f"Listening on {address}. Ctrl-C stops the server.")
            if tokens:
                print("\nThese tokens are shown only now:\n")
                print_table(["bot", "token"], tokens.items())
                print()
    out.flush()
