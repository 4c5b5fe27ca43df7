"""`croupier new bot`, `croupier new rule` and `croupier new game`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from croupier.cli.options import Rules, SetOptions, parse_options
from croupier.cli.output import print_lines
from croupier.errors import InputError, match_name

if TYPE_CHECKING:
    from croupier.scaffold.plugin_project import Project


_LANGUAGE_ALIASES = {"py": "python", "ts": "typescript", "golang": "go", "rs": "rust"}


def new_bot(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or empty folder to write the bot in.")
    ],
    lang: Annotated[
        str,
        typer.Option(
            metavar="LANGUAGE", help="The bot's language: python, typescript, go, rust or java."
        ),
    ] = "python",
    game: Annotated[
        str | None,
        typer.Option(
            "--game",
            metavar="GAME",
            help="The game that the bot is for. By default, it plays every game.",
        ),
    ] = None,
    rule: Rules = None,
    setting: SetOptions = None,
) -> None:
    """Create a working bot, with one strategy file for you to edit."""
    from croupier.scaffold.bot_project import starter_files
    from croupier.scaffold.languages import LANGUAGES
    from croupier.scaffold.render import write_project

    language = match_name("language", _LANGUAGE_ALIASES.get(lang.lower(), lang), LANGUAGES)
    if game is None and (rule or setting):
        raise InputError("--rule and --set need a game; add `--game GAME`")
    ruleset = None
    if game is not None:
        ruleset = context.obj.ruleset(game, rule or (), parse_options(setting))
    write_project(folder, starter_files(folder, language, ruleset))
    bot = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    others = " random" * (ruleset.seats - 1 if ruleset else 1)
    print_lines(f"Edit {folder / LANGUAGES[language].strategy}. To build it and play:")
    flags = [
        *(f"--rule={name}" for name in rule or ()),
        *(f"--set={each}" for each in setting or ()),
        *(f"--plugin={each.origin}" for each in context.obj.files),
    ]
    words = f"{ruleset.game if ruleset else 'GAME'} {bot}{others} {shlex.join(flags)}"
    print_lines(f"  croupier play {words.rstrip()}")


_Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="A new or empty folder. The plugin is named after it.")
]


def new_rule(
    context: typer.Context,
    folder: _Folder,
    game: Annotated[
        str, typer.Option("--game", metavar="GAME", help="The game that the house rule changes.")
    ],
) -> None:
    """Create a house rule, as a small package with a test."""
    from croupier.scaffold import plugin_project

    _write(folder, plugin_project.new_rule(context.obj, folder, game))


def new_game(context: typer.Context, folder: _Folder) -> None:
    """Create a game, as a small package with a test."""
    from croupier.scaffold import plugin_project

    _write(folder, plugin_project.new_game(context.obj, folder))


def _write(folder: Path, project: "Project") -> None:
    from croupier.scaffold.render import write_project

    write_project(folder, project.files)
    source = str(folder / project.source)
    plugin = shlex.quote(f"./{source}" if source.startswith("-") else source)
    print_lines(f"Edit {source}. To play `{project.name}`:")
    print_lines(f"  croupier play {project.play} --plugin {plugin}")
