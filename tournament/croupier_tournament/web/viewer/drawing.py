"""Turns a position into the JSON values from which the browser draws it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from croupier.console.logs import get_logger
from croupier.engine.state import State
from croupier.errors import describe_error
from croupier.plugins.host import Host
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.picture import Button, Cup, Dice, Part, Picture, Scene, Tally, Track
from croupier.text import printable, printable_lines

Drawn: TypeAlias = dict[str, Any]
"""One part of a picture as a JSON object: the part's fields, and its `kind`."""

_KINDS = {kind: kind.__name__.lower() for kind in (Cup, Dice, Track, Tally, Button, Part)}
_MAX_UNGROUPED_BUTTONS = 12


class PositionRenderer:
    """Draws the positions of one match with the game's picture.

    If the game has no picture, or its picture raises an error, the game's text is used instead.
    """

    def __init__(self, host: Host, game: str, names: Sequence[str]) -> None:
        self._picture: Picture | None = host.picture(game)
        self._names = names

    @property
    def has_picture(self) -> bool:
        return self._picture is not None

    def draw(self, state: State, seat: int | None) -> list[Drawn]:
        """Draw what a seat can see, or what a spectator can see if `seat` is None."""
        parts = self._parts(state, seat, ())
        if parts is None:
            return [_text(state.text(seat, self._names), None)]
        return [part for part in parts if part["kind"] != "button"]

    def draw_everything(self, state: State, by_seat: Sequence[list[Drawn]]) -> list[Drawn]:
        """Draw the spectator's view, with what the seats' own drawings reveal added to it."""
        public = self.draw(state, None)
        if not self.has_picture:
            texts = [state.text(seat, self._names) for seat in range(len(by_seat))]
            own = [_text(text, seat) for seat, text in enumerate(texts)]
            return public + [each for each in own if each["label"] != public[0]["label"]]
        cups = [part for parts in by_seat for part in parts if part["kind"] == "cup"]
        return [_least_hidden(part, cups) if part["kind"] == "cup" else part for part in public]

    def buttons(self, state: State, seat: int, legal: Sequence[Action]) -> list[Drawn]:
        """Return exactly one button for each legal action.

        The picture's own button is used where there is one. Otherwise a plain one is made, and a
        kind with many actions is grouped by its first argument.
        """
        parts = self._parts(state, seat, legal) or ()
        from_picture = {part["action"]: part for part in parts if part["kind"] == "button"}
        kinds = Counter(action.kind for action in legal)
        buttons = []
        for action in legal:
            crowded = kinds[action.kind] > _MAX_UNGROUPED_BUTTONS and len(action.args) > 1
            under = [f"{action.kind} {action.args[0]}".capitalize()] if crowded else []
            button = from_picture.get(action) or part_as_json(
                Button(action.capitalize(), action, under=under)
            )
            buttons.append(button | {"action": action.label})
        return buttons

    def _parts(self, state: State, seat: int | None, legal: Sequence[Action]) -> list[Drawn] | None:
        if self._picture is None:
            return None
        extras = views.normalised(state.game.extras(seat))
        scene = Scene(state.view(seat), extras, state.ruleset, seat, self._names, legal)
        try:
            return [part_as_json(part) for part in self._picture(scene)]
        except (Exception, SystemExit) as error:
            get_logger().warning(
                "picture failed", game=state.ruleset.game, error=describe_error(error)
            )
            self._picture = None
            return None


def part_as_json(part: Part) -> Drawn:
    """Convert a part of a picture to JSON values."""
    kind = next((_KINDS[cls] for cls in type(part).__mro__ if cls in _KINDS), None)
    if kind is None:
        raise TypeError(f"a picture must be made of parts, not {part!r}")
    return {name: _plain(value) for name, value in vars(part).items()} | {"kind": kind}


def _plain(value: Any) -> Any:
    if value is None or type(value) is int:
        return value
    if isinstance(value, str):
        return printable(value, 300)
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    if not math.isfinite(value):
        raise ValueError(f"{value} cannot be drawn")
    return views.tidy_number(value)


def _text(text: str, seat: int | None) -> Drawn:
    return {"kind": "part", "label": printable_lines(text), "seat": seat}


def _least_hidden(cup: Drawn, others: Sequence[Drawn]) -> Drawn:
    """Return the drawing of this cup that hides the fewest dice."""
    same = [each for each in others if (each["seat"], each["label"]) == (cup["seat"], cup["label"])]
    return min([cup, *same], key=lambda each: each["hidden"])
