"""The files of a new house rule or game: a package of one module, with its tests."""

import inspect
import keyword
import os
import re
import sys
import unicodedata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import croupier
from croupier.errors import InputError
from croupier.plugins.host import Host
from croupier.rules.compose import overridable_of
from croupier.rules.game import Game
from croupier.scaffold.render import render
from croupier.text import printable

_TEMPLATES = Path(__file__).parent / "templates" / "plugin"
_LONGEST_NAME = 40


class Project(NamedTuple):
    """A generated plugin package, ready to be written to disk."""

    name: str
    """The game's id or the house rule's name."""
    source: str
    """The file to edit."""
    play: str
    """The arguments for `croupier play` that try it out."""
    files: dict[str, bytes]


def new_game(host: Host, folder: Path) -> Project:
    """Generate the package of a small working game, named after its folder."""
    name = _name_of(folder, "game", host.names("game"))
    return _project("game", name, ruleset=name, bots=["baseline", "random"])


def new_rule(host: Host, folder: Path, typed: str) -> Project:
    """Generate the package of a house rule for the game `typed`, named after its folder.

    The house rule changes nothing until its author edits it.
    """
    ruleset = host.ruleset(typed)
    game = host.game(ruleset.game)
    name = _name_of(folder, "house rule", host.names("house rule", game.id))
    members = overridable_of(game)
    return _project(
        "rule",
        name,
        ruleset=f"{game.id} --rule {name}",
        bots=["random"] * ruleset.seats,
        game=game.id,
        base=game.__name__,
        home=_import_path_of(host, game),
        members={printable(heading): printable(summary) for heading, summary in members.items()},
        override=_first_method(game),
    )


def _project(kind: str, name: str, ruleset: str, bots: list[str], **values: Any) -> Project:
    module, cls = name.replace("-", "_"), name.title().replace("-", "")
    if not _is_usable_identifier(module, taken=_is_importable(module)):
        module = f"{kind}_{module}"
    if not _is_usable_identifier(cls, taken=cls in [*dir(croupier), values.get("base")]):
        cls = f"The{cls}"
    play = " ".join([ruleset, *bots])
    values |= {"kind": kind, "name": name, "module": module, "cls": cls}
    values |= {"ruleset": ruleset, "play": play}
    files = render(_TEMPLATES / "shared", values) | render(_TEMPLATES / kind, values)
    return Project(name, f"{module}.py", play, files)


def _name_of(folder: Path, kind: str, taken: list[str]) -> str:
    """Derive an unused name from the folder's: `Lucky Séven` gives `lucky-seven`."""
    plain = unicodedata.normalize("NFKD", Path(os.path.realpath(folder)).name)
    name = "-".join(re.findall("[a-z0-9]+", plain.encode("ascii", "ignore").decode().lower()))
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(
            f"{folder}: the {kind} is named after its folder;"
            f" use 1 to {_LONGEST_NAME} letters from a to z, digits and hyphens"
        )
    if name in taken:
        raise InputError(f"{folder}: there is a {kind} `{name}` already; choose another name")
    return name


def _is_usable_identifier(word: str, *, taken: bool) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word) and not taken


def _is_importable(module: str) -> bool:
    """Tell whether a module of this name exists already.

    A bare folder (a namespace package) does not count, because it may be the new project's own.
    """
    if module in sys.stdlib_module_names:
        return True
    spec = find_spec(module)
    return spec is not None and spec.origin is not None


def _import_path_of(host: Host, game: type[Game]) -> str:
    """Name the outermost module from which a game's class can be imported."""
    if host.file_hashes("game", game.id):
        raise InputError(
            f"`{game.id}` is a single file, which no package can import;"
            " install the game, or write the rule in its file"
        )
    parts = game.__module__.split(".")
    for count in range(1, len(parts) + 1):
        home = ".".join(parts[:count])
        if getattr(sys.modules.get(home), game.__name__, None) is game:
            return home
    raise InputError(f"`{game.id}` cannot be imported; define its class at module level")


def _first_method(game: type[Game]) -> dict[str, object] | None:
    """Describe the first overridable method with only plain parameters, for the sample override."""
    for name in game.overridable:
        if inspect.isfunction(method := getattr(game, name)):
            _, *parameters = inspect.signature(method).parameters.values()
            if all(p.kind is p.POSITIONAL_OR_KEYWORD and p.default is p.empty for p in parameters):
                return {"name": name, "parameters": [each.name for each in parameters]}
    return None
