"""`croupier connect`."""

import json
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from croupier.cli.options import Rules, SetOptions, parse_options
from croupier.errors import InputError
from croupier.files.reading import read_bytes
from croupier.plugins.host import Host
from croupier.protocol import constants
from croupier.text import printable

if TYPE_CHECKING:
    from croupier.bots.entrant import LaunchedBot


def connect(
    context: typer.Context,
    bot: Annotated[
        str, typer.Argument(metavar="BOT", help="The bot to run: a Python file or a bot's folder.")
    ],
    address: Annotated[
        str,
        typer.Option(
            metavar="HOST:PORT",
            envvar=constants.ADDRESS_VARIABLE,
            help="The address of the server, like localhost:7447.",
        ),
    ],
    token: Annotated[
        str,
        typer.Option(
            metavar="TEXT",
            envvar=constants.TOKEN_VARIABLE,
            help="The token that the server's owner gave you, if it needs one.",
        ),
    ] = "",
    tls: Annotated[
        bool, typer.Option("--tls", help="Use TLS, and trust the system's certificate authorities.")
    ] = False,
    pem: Annotated[
        Path | None,
        typer.Option(
            "--tls-cert",
            metavar="FILE",
            help="Use TLS, and trust only the certificate in this PEM file.",
        ),
    ] = None,
    game: Annotated[
        str | None,
        typer.Option("--game", metavar="GAME", help="The game to play on a practice server."),
    ] = None,
    rule: Rules = None,
    setting: SetOptions = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="BOT",
            help="An opponent from the practice server's bots. Repeat it for more seats.",
        ),
    ] = None,
    matches: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, max=2**32 - 1, help="How many matches to play on a practice server."
        ),
    ] = None,
) -> None:
    """Build a bot, and connect it to a practice server or to someone's league."""
    practice = {
        "game": game,
        "rules": rule,
        "options": [f"{name}={value}" for name, value in parse_options(setting).items()],
        "opponents": opponent,
        "matches": matches,
    }
    wanted = {key: value for key, value in practice.items() if value}
    variables = {
        constants.ADDRESS_VARIABLE: _checked_address(address.strip()),
        constants.TOKEN_VARIABLE: token.strip(),
        constants.PLUGINS_VARIABLE: os.pathsep.join(each.origin for each in context.obj.files),
        constants.TLS_VARIABLE: _tls_setting(pem, tls=tls),
        constants.PRACTICE_VARIABLE: json.dumps(wanted) if wanted else "",
    }
    _run_bot(_find_and_build(context.obj, bot), variables)


def _checked_address(address: str) -> str:
    found = re.fullmatch(r"unix:///.+|(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", address, re.ASCII)
    if not found or not 0 < int(found[1] or 1) < 2**16:
        raise InputError(f"--address {address}: write it as HOST:PORT, like localhost:7447")
    return address


def _tls_setting(pem: Path | None, *, tls: bool) -> str:
    if pem is None:
        return constants.SYSTEM_TRUST if tls else os.environ.get(constants.TLS_VARIABLE, "")
    if b"-----BEGIN CERTIFICATE-----" not in read_bytes(pem):
        raise InputError(f"{pem} holds no certificate; ask the server's owner for its PEM file")
    return str(pem.resolve())


def _find_and_build(host: Host, text: str) -> "LaunchedBot":
    from croupier.bots.entrant import LaunchedBot
    from croupier.bots.lookup import find_entrant
    from croupier.bots.spec import parse_spec
    from croupier.launch.build import build_in_place

    bot = find_entrant(host, parse_spec(text))
    if not isinstance(bot, LaunchedBot):
        raise InputError(f"`{bot.name}` is built in; give a Python file or a bot's folder")
    [(bot, failure)] = build_in_place([bot], _print_build_output)
    if failure:
        raise InputError(f"bot `{bot.name}` {failure}")
    return bot


def _print_build_output(_bot: str, output: bytes) -> None:
    sys.stderr.buffer.write(output)
    sys.stderr.buffer.flush()


def _run_bot(bot: "LaunchedBot", variables: dict[str, str]) -> NoReturn:
    from croupier.cli.restarts import run_with_restarts
    from croupier.launch.start import command_line

    environment = {**os.environ, **variables, constants.PARAMS_VARIABLE: json.dumps(bot.params)}
    for name in [name for name, value in variables.items() if not value]:
        del environment[name]
    try:
        os.chdir(bot.folder)
        run_with_restarts(command_line(bot), environment)
    except OSError as error:
        raise InputError(
            f"cannot run `{printable(bot.command[0])}`: {error.strerror or error}"
        ) from error
