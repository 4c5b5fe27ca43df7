"""`croupier new rule` and `croupier new game`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.text import printable

if TYPE_CHECKING:
    from croupier.kit.project import Project

_Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="A new or empty folder, which gives it its name.")
]


def new_rule(
    context: typer.Context,
    folder: _Folder,
    game: Annotated[str, typer.Option("--game", metavar="GAME", help="The game that it changes.")],
) -> None:
    """Start a house rule, as a small package with a test."""
    from croupier.kit import project

    _write(folder, project.new_rule(context.obj, folder, game))


def new_game(context: typer.Context, folder: _Folder) -> None:
    """Start a game, as a small package with a test."""
    from croupier.kit import project

    _write(folder, project.new_game(context.obj, folder))


def _write(folder: Path, project: "Project") -> None:
    from croupier.scaffold import write_project

    write_project(folder, project.files)
    source = str(folder / project.source)
    plugin = shlex.quote(f"./{source}" if source.startswith("-") else source)
    print(printable(f"Edit {source}. To play `{project.name}`:"))
    print(printable(f"  croupier play {project.play} --plugin {plugin}"))
