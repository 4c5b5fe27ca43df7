"""The command `croupier submit`."""

from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, print_check_report
from croupier.errors import InputError
from croupier.protocol import constants


def submit(
    bot: Annotated[
        Path, typer.Argument(metavar="BOT", help="A source file, a folder or an archive.")
    ],
    url: Annotated[
        str, typer.Option("--url", metavar="URL", help="The address of the season's site.")
    ],
    token: Annotated[
        str,
        typer.Option(
            "--token",
            metavar="TOKEN",
            envvar=constants.TOKEN_VARIABLE,
            help="Your team's token. The variable keeps it out of your shell's history.",
        ),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Hand in a bot to a season, and wait for the verdict.

    The exit code is 1 if the bot is not accepted. Your last working version then plays on.
    """
    from croupier_tournament.season.client import SeasonClient
    from croupier_tournament.season.submission import submit_bot

    if not token.strip():
        raise InputError(f"give your team's token with --token, or in {constants.TOKEN_VARIABLE}")
    verdict = submit_bot(SeasonClient(url, token), bot)
    print_check_report(verdict, failed=verdict.version is None, as_json=as_json)
