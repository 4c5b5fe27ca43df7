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
from croupier.system import exec_command
from croupier.text import printable

if TYPE_CHECKING:
    from croupier.bots.entrant import LaunchedBot


def connect(
    context: typer.Context,
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A Python file or a bot's folder.")],
    address: Annotated[
        str,
        typer.Option(metavar="HOST:PORT", envvar=constants.ADDRESS_VARIABLE, help="The server."),
    ],
    token: Annotated[
        str, typer.Option(metavar="TEXT", envvar=constants.TOKEN_VARIABLE, help="From the host.")
    ] = "",
    tls: Annotated[bool, typer.Option("--tls", help="Use TLS.")] = False,
    pem: Annotated[
        Path | None,
        typer.Option(
            "--tls-cert", metavar="FILE", help="Use TLS, and trust only this certificate."
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option("--game", metavar="GAME", help="The game to practise.")
    ] = None,
    rule: Rules = None,
    setting: SetOptions = None,
    opponent: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="One of the server's bots. Repeat it for more seats."),
    ] = None,
    matches: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=2**32 - 1, help="How many to practise.")
    ] = None,
) -> None:
    """Build a bot, and play it on a practice server or in someone's league."""
    practice = {
        "game": game,
        "rules": rule,
        "options": [f"{name}={value}" for name, value in parse_options(setting).items()],
        "opponents": opponent,
        "matches": matches,
    }
    wanted = {key: value for key, value in practice.items() if value}
    variables = {
        constants.ADDRESS_VARIABLE: _checked(address.strip()),
        constants.TOKEN_VARIABLE: token.strip(),
        constants.TLS_VARIABLE: _trust(pem, tls=tls),
        constants.PRACTICE_VARIABLE: json.dumps(wanted) if wanted else "",
    }
    _become(_built(context.obj, bot), variables)


def _checked(address: str) -> str:
    found = re.fullmatch(r"unix:///.+|(?:[\w.-]+|\[[\w:.%]+\]):(\d{1,5})", address, re.ASCII)
    if not found or not 0 < int(found[1] or 1) < 2**16:
        raise InputError(f"--address {address}: write it as HOST:PORT, like localhost:7447")
    return address


def _trust(pem: Path | None, *, tls: bool) -> str:
    if pem is None:
        return constants.SYSTEM_TRUST if tls else os.environ.get(constants.TLS_VARIABLE, "")
    if b"-----BEGIN CERTIFICATE-----" not in read_bytes(pem):
        raise InputError(f"{pem} holds no certificate; ask the server's owner for its PEM file")
    return str(pem.resolve())


def _built(host: Host, text: str) -> "LaunchedBot":
    from croupier.bots.entrant import LaunchedBot
    from croupier.bots.lookup import find_entrant
    from croupier.bots.spec import parse_spec
    from croupier.launch.build import build_in_place

    bot = find_entrant(host, parse_spec(text))
    if not isinstance(bot, LaunchedBot):
        raise InputError(f"`{bot.name}` is built in; give a Python file or a bot's folder")
    [(bot, failure)] = build_in_place([bot], _show)
    if failure:
        raise InputError(f"bot `{bot.name}` {failure}")
    return bot


def _show(_bot: str, output: bytes) -> None:
    sys.stderr.buffer.write(output)
    sys.stderr.buffer.flush()


def _become(bot: "LaunchedBot", variables: dict[str, str]) -> NoReturn:
    """Replace this process with the bot, which then has the terminal, as a debugger needs."""
    from croupier.launch.start import command_line

    environment = {**os.environ, **variables, constants.PARAMS_VARIABLE: json.dumps(bot.params)}
    for name in [name for name, value in variables.items() if not value]:
        del environment[name]
    try:
        os.chdir(bot.folder)
        exec_command(command_line(bot), environment)
    except OSError as error:
        raise InputError(
            f"cannot run `{printable(bot.command[0])}`: {error.strerror or error}"
        ) from error
