"""The options with which any command names a ruleset."""

from collections.abc import Iterable
from typing import Annotated

import typer

from croupier.errors import InputError
from croupier.match.settings import MatchSettings

Rules = Annotated[
    list[str] | None, typer.Option("--rule", metavar="NAME", help="Add a house rule. Repeatable.")
]
SetOptions = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="OPTION=VALUE", help="Set one of the options. Repeatable."),
]
Seed = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Decide the dice, so that play can be repeated.")
]


def parse_options(settings: Iterable[str] | None) -> dict[str, str]:
    """Read each `--set OPTION=VALUE`."""
    options = {}
    for setting in settings or ():
        name, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: write it as OPTION=VALUE, like `--set goal=50`")
        options[name.strip()] = value
    return options


MoveSeconds = Annotated[
    float | None,
    typer.Option(
        metavar="N", help=f"The time for each decision. [default: {MatchSettings.move_seconds:g}]"
    ),
]


NoClock = Annotated[bool, typer.Option("--no-clock", help="Wait for ever, as for a debugger.")]
