"""Filling in the templates. Whatever users and plugins wrote stays text."""

import hashlib
import json
import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources

import jinja2
from markupsafe import Markup

from croupier.text import counted, format_duration, printable
from croupier.v1 import game_pb2

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'"
)


@dataclass(frozen=True)
class Layout:
    """What every page of a site has in common. All of its pages lie in one folder."""

    menu: Mapping[str, str]
    """Pages, by the words that link to them."""
    live: bool = False

    def render(self, template: str, **values: object) -> bytes:
        """Make a page."""
        shared = {"menu": self.menu, "live": self.live, "root": "/" if self.live else ""}
        page = _templates().get_template(f"{template}.html").render(shared | values)
        return page.encode(errors="replace")


@cache
def static_files() -> dict[str, bytes]:
    """Return the stylesheet, the scripts and the icon, by name."""
    folder = resources.files(__package__) / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def bot_page(name: str) -> str:
    """Name a bot's page, safely for any file system and the same in every report."""
    hint = "-".join(re.findall("[a-z0-9]+", name.lower()))[:30]
    return f"bot-{hint}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}.html"


def ordinal(number: int) -> str:
    """Write 1st, 2nd, 11th."""
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def title_of(descriptions: Sequence[game_pb2.Description]) -> str:
    """Name a game with its house rules."""
    return " + ".join(each.title or each.name for each in descriptions)


def settings_of(seats: int, options: Mapping[str, object]) -> str:
    """Sum up a ruleset's seats and options in a line. Long values are left to its rules."""
    values = {name: _as_json(value) for name, value in options.items()}
    short = [f"{name} {value}" for name, value in values.items() if len(value) <= 24]
    return " · ".join([counted(seats, "seat"), *short])


def _as_json(value: object) -> str:
    return printable(json.dumps(value, ensure_ascii=False), 2000)


def _prose(text: str) -> Markup:
    """Set what lies between backticks as code."""
    pieces = re.split("`([^`]*)`", text)
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else piece
        for index, piece in enumerate(pieces)
    )


def _heat(share: float) -> int:
    """Choose one of seven shades. The steps are finest near a half, where most shares lie."""
    lead = round(100 * share) - 50
    depth = bisect((3, 8, 20), abs(lead))
    return 3 + (depth if lead > 0 else -depth)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {"policy": POLICY, "settings_of": settings_of}
    templates.filters |= {
        "as_json": _as_json,
        "counted": counted,
        "duration": format_duration,
        "gist": lambda text: text.partition("\n\n")[0],
        "grouped": "{:,}".format,
        "heat": _heat,
        "ordinal": ordinal,
        "percent": "{:.1%}".format,
        "prose": _prose,
        "signed": lambda number: f"{number:+z.0f}".replace("-", "\N{MINUS SIGN}"),
        "title_of": title_of,
    }
    return templates
