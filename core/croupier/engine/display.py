"""Showing a game's position to one seat, as a view or as text."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from croupier.rules import views
from croupier.rules.game import Game

_SEAT = re.compile(r"<seat (\d{1,3})>")


def view_of(game: Game, seat: int | None) -> Any:
    """Return the view of `seat`, as a Python bot gets it."""
    return views.for_python(views.checked(game.view(seat)))


def text_of(game: Game, seat: int | None, names: Sequence[str]) -> str:
    """Return the game's `text`, or else the fields of its view, followed by any extras."""
    if (text := game.text(seat, names)) is None:
        return describe_fields(view_of(game, seat), game.extras(seat))
    return "\n".join([text, *_lines(game.extras(seat))])


def describe_fields(view: Any, extras: Mapping[str, Any]) -> str:
    """List the fields of a view, as a Python bot gets it, and then the extras."""
    fields = vars(view) if isinstance(view, views.Fields) else views.for_json(view)
    return "\n".join(_lines({**fields, **extras}))


def _lines(fields: Mapping[str, Any]) -> list[str]:
    return [f"{name}: {value}" for name, value in fields.items()]


def prompt_of(game: Game, seat: int, names: Sequence[str]) -> str:
    """Return what the game asks of a seat that has to choose now, or "" if it does not say."""
    return with_names(game.choice_prompt(seat) or "", names)


def with_names(words: str, names: Sequence[str]) -> str:
    """Replace each `<seat 2>` in a game's words with the name of whoever is in that seat."""
    by_seat = dict(enumerate(names))
    return _SEAT.sub(lambda found: by_seat.get(int(found[1]), found[0]), words)
