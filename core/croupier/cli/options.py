"""The options that several commands share: house rules, game options, the seed and the clock."""

from collections.abc import Iterable
from typing import Annotated

import typer

from croupier.errors import InputError
from croupier.match.settings import MatchSettings

Rules = Annotated[
    list[str] | None,
    typer.Option(
        "--rule", metavar="NAME", help="Play with this house rule. Repeat the option to add more."
    ),
]
SetOptions = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="OPTION=VALUE",
        help="Set an option of the game or a house rule, like goal=50. Repeat it to set more.",
    ),
]
Seed = Annotated[
    str | None,
    typer.Option(
        metavar="TEXT", help="Derive the dice from this text, so that a run can be repeated."
    ),
]


def parse_options(settings: Iterable[str] | None) -> dict[str, str]:
    """Parse each `--set OPTION=VALUE` into a dict of names and unconverted values."""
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
        metavar="N",
        help=f"The seconds allowed for each decision. [default: {MatchSettings.move_seconds:g}]",
    ),
]


NoClock = Annotated[
    bool,
    typer.Option("--no-clock", help="Turn off time limits, so that you can debug a bot."),
]
