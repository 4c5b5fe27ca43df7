"""The files of a new bot."""

import json
import shlex
import textwrap
from pathlib import Path
from typing import Any

from google.protobuf.struct_pb2 import Struct

from croupier.rules import views
from croupier.rules.action import list_actions
from croupier.rules.ruleset import Ruleset, description_of, sample_view
from croupier.scaffold.languages import LANGUAGES, ViewType
from croupier.scaffold.protos import gather_protos
from croupier.scaffold.render import render
from croupier.text import printable

_TEMPLATES = Path(__file__).parent / "templates" / "bot"


def starter_files(folder: Path, language: str, ruleset: Ruleset | None) -> dict[str, bytes]:
    """Return a starter bot's files, by path. It plays one game or, with no ruleset, every game."""
    message = ruleset and ruleset.message()
    typed = message if message and message.view_type != Struct.DESCRIPTOR.full_name else None
    protos = gather_protos(typed.view_files if typed else b"", LANGUAGES[language].options)
    values = {
        "name": printable(folder.resolve().name),
        "folder": shlex.quote(printable(f"./{folder.resolve().name}")),
        "language": LANGUAGES[language],
        "game": ruleset and ruleset.game,
        "ruleset": " --rule ".join([ruleset.game, *ruleset.rules]) if ruleset else "GAME",
        "rivals": ruleset.seats - 1 if ruleset else 1,
        "games": json.dumps([ruleset.game] if ruleset else []),
        "view": typed and ViewType.of(typed),
        "protos": list(protos),
        "guide": _guide(ruleset, language),
        "text": "\n\n".join(description_of(part).text for part in ruleset.parts) if ruleset else "",
    }
    files = render(_TEMPLATES / "shared", values) | render(_TEMPLATES / language, values)
    return files | {f"proto/{name}": text.encode() for name, text in protos.items()}


def _guide(ruleset: Ruleset | None, language: str) -> list[str]:
    """List the game's actions and view fields, in lines safe for any language's comments."""
    if ruleset is None:
        return ["`croupier games GAME` lists a game's actions and the fields of its view."]
    view = sample_view(ruleset)
    kinds = views.field_types(view)
    if not isinstance(view, Struct):
        fields: Any = view.DESCRIPTOR.fields
        kinds = {LANGUAGES[language].field(field): kinds[field.name] for field in fields}
    lines = [
        f"Actions: {list_actions(ruleset.actions) or 'none'}",
        "View:",
        *(f"- {name}: {kind}" for name, kind in kinds.items()),
    ]
    comment_safe = str.maketrans({"\\": "/", '"': "'", "*": "x"})
    return [
        part
        for line in lines
        for part in textwrap.wrap(
            printable(line).translate(comment_safe), 90, subsequent_indent="  "
        )
    ]
