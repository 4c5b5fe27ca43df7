"""`croupier new bot`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from croupier.cli.ruleset import Rules, Settings, parse_settings
from croupier.errors import InputError, match_name
from croupier.text import printable

_SHORT = {"py": "python", "ts": "typescript", "golang": "go", "rs": "rust"}


def new_bot(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    lang: Annotated[
        str, typer.Option(metavar="LANGUAGE", help="python, typescript, go, rust or java.")
    ] = "python",
    game: Annotated[
        str | None,
        typer.Option("--game", metavar="GAME", help="Without it, a bot for every game."),
    ] = None,
    rule: Rules = None,
    setting: Settings = None,
) -> None:
    """Start a bot that already plays, with one strategy file to edit."""
    from croupier.scaffold import write_project
    from croupier.starters.languages import LANGUAGES
    from croupier.starters.project import starter_files

    language = match_name("language", _SHORT.get(lang.lower(), lang), LANGUAGES)
    if game is None and (rule or setting):
        raise InputError("--rule and --set need a game; add `--game GAME`")
    ruleset = None
    if game is not None:
        ruleset = context.obj.ruleset(game, rule or (), parse_settings(setting))
    write_project(folder, starter_files(folder, language, ruleset))
    bot = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    others = " random" * (ruleset.seats - 1 if ruleset else 1)
    print(printable(f"Edit {folder / LANGUAGES[language].strategy}. To build it and play:"))
    flags = [
        *(f"--rule={name}" for name in rule or ()),
        *(f"--set={each}" for each in setting or ()),
        *(f"--plugin={each.origin}" for each in context.obj.files),
    ]
    words = f"{ruleset.game if ruleset else 'GAME'} {bot}{others} {shlex.join(flags)}"
    print(printable(f"  croupier play {words.rstrip()}"))
