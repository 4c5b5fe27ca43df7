"""Renders the Jinja templates. All text from users and plugins is escaped."""

import base64
import hashlib
import json
import re
import zlib
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources

import jinja2
from markupsafe import Markup

from croupier.text import counted, format_duration, printable, printable_lines
from croupier.v1 import game_pb2
from croupier_tournament.league.times import readable_time
from croupier_tournament.standings import document as wording
from croupier_tournament.standings.bracket import stages

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'"
)


@dataclass(frozen=True)
class Layout:
    """The settings that all of a site's pages share. The pages are all in one folder."""

    menu: Mapping[str, str]
    """The navigation links: each link's text, and the page that it leads to."""
    live: bool = False
    faces_strangers: bool = False
    """Whether to withhold the error messages of games and plugins, which can name files."""

    def render(self, template: str, **values: object) -> bytes:
        """Render the template of this name, given without `.html`, as UTF-8."""
        shared = {"menu": self.menu, "live": self.live, "root": "/" if self.live else ""}
        page = _templates().get_template(f"{template}.html").render(shared | values)
        return page.encode(errors="replace")


@cache
def static_files() -> dict[str, bytes]:
    """Return the stylesheet, the scripts and the icon, by name."""
    folder = resources.files(__package__) / "static"
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def bot_page(name: str) -> str:
    """Return the file name of a bot's page, which is safe on any file system.

    It depends only on the bot's name, so it is the same in every report.
    """
    slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:30]
    return f"bot-{slug}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:10]}.html"


def packed(document: object) -> str:
    """Encode JSON for `unpack` in parts.js. A page that is opened from a file cannot fetch any.

    A replay's consecutive frames are nearly the same, so compression stands in for delta encoding.
    """
    compressed = zlib.compress(json.dumps(document, separators=(",", ":")).encode())
    return base64.b64encode(compressed).decode()


def ordinal(number: int) -> str:
    """Format a number as an ordinal, such as 1st, 2nd or 11th."""
    last = 0 if number % 100 in (11, 12, 13) else number % 10
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def title_of(descriptions: Sequence[game_pb2.Description]) -> str:
    """Join the titles of a game and its house rules."""
    return " + ".join(each.title or each.name for each in descriptions)


def settings_of(seats: int, options: Mapping[str, object]) -> str:
    """Summarise a ruleset's seats and options in one line, omitting options with long values."""
    values = {name: plain_words(value) for name, value in options.items()}
    short = [f"{name} {value}" for name, value in values.items() if len(value) <= 24]
    return " · ".join([counted(seats, "seat"), *short])


def plain_words(value: object) -> str:
    """Write a JSON value for a person, without quotes or brackets."""
    match value:
        case bool():
            return "yes" if value else "no"
        case dict():
            return plain_words([f"{key} {plain_words(each)}" for key, each in value.items()])
        case list():
            is_nested = any(isinstance(each, list | dict) for each in value)
            return ("; " if is_nested else ", ").join(map(plain_words, value)) or "none"
    return "none" if value in (None, "") else printable(str(value), 2000)


def _prose(text: str) -> Markup:
    """Escape text, and mark up whatever is between backticks as code."""
    pieces = re.split("`([^`]*)`", text)
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else piece
        for index, piece in enumerate(pieces)
    )


def _heat(share: float) -> int:
    """Return the heat map's shade, from 0 to 6, for a share.

    The bands are narrowest near 50%, where most shares lie.
    """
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
    templates.globals |= {"policy": CONTENT_SECURITY_POLICY, "settings_of": settings_of}
    templates.filters |= {
        "counted": counted,
        "duration": format_duration,
        "first_paragraph": lambda text: text.partition("\n\n")[0],
        "flattened": lambda rows: [x for row in rows for x in row or () if x is not None],
        "grouped": "{:,}".format,
        "heat": _heat,
        "lines": printable_lines,
        "ordinal": ordinal,
        "percent": "{:.1%}".format,
        "plain_words": plain_words,
        "prose": _prose,
        "signed": lambda number: f"{number:+z.0f}".replace("-", "\N{MINUS SIGN}"),
        "fault_score_note": wording.fault_score_note,
        "packed": packed,
        "partners_note": wording.partners_note,
        "score": lambda score: wording.score_text(score).replace("-", "\N{MINUS SIGN}"),
        "side_name": wording.side_name,
        "stages": stages,
        "suspension_note": wording.suspension_note,
        "upset_note": wording.upset_note,
        "time": readable_time,
        "title_of": title_of,
    }
    return templates
