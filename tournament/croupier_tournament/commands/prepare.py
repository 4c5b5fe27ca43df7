"""`croupier new league` and `croupier league plan`."""

import shlex
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.output import AsJson, print_json
from croupier.errors import InputError
from croupier.files import unreadable
from croupier.text import printable
from croupier_tournament.commands.plan_text import print_plan
from croupier_tournament.commands.run import DatabaseOption, database_for


def new_league(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Such as league.toml.")],
) -> None:
    """Write a league file that already runs, with comments on what to change."""
    template = resources.files(__package__).joinpath("new_league.toml").read_bytes()
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("xb") as new:
            new.write(template)
    except FileExistsError as error:
        raise InputError(f"{error.filename} is already there; name a new file") from None
    except (OSError, ValueError) as error:
        raise unreadable(file, error) from error
    print(printable(f"Edit {file}. To see what it will take, and to play it:"))
    for verb in ("plan", "run"):
        print(printable(f"  croupier league {verb} {shlex.quote(str(file))}"))


def plan(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="LEAGUE.toml", help="The league file.")],
    db: DatabaseOption = None,
    as_json: AsJson = False,
) -> None:
    """Build and time the bots, and give the league's matches, time, disk and precision."""
    from croupier_tournament.league import load_league
    from croupier_tournament.plan import plan_league

    document = plan_league(load_league(file, context.obj), context.obj, database_for(file, db))
    if as_json:
        print_json(document)
    else:
        print_plan(document)
