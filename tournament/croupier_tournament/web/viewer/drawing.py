"""Turns a position into the JSON values from which the browser draws it."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from croupier.console.logs import get_logger
from croupier.engine.display import prompt_of, text_of, view_of
from croupier.errors import describe_error
from croupier.plugins.host import Host
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.game import Game
from croupier.rules.picture import (
    Button,
    Cards,
    Cup,
    Dice,
    Grid,
    Part,
    Picture,
    Scene,
    Tally,
    Text,
    Track,
)
from croupier.rules.ruleset import Ruleset
from croupier.text import printable, printable_lines
from croupier_tournament.web.viewer.extras import WatchedExtras

Drawn: TypeAlias = dict[str, Any]
"""One part of a picture as a JSON object: the part's fields, and its `kind`."""

_KINDS = {
    kind: kind.__name__.lower()
    for kind in (Cup, Dice, Cards, Grid, Track, Tally, Button, Text, Part)
}
_CONCEALING = ("cup", "cards")
_MAX_UNGROUPED_BUTTONS = 12
_MAX_LABEL, _MAX_TEXT = 300, 20_000


class Offer(NamedTuple):
    """What a person is shown when they have to choose."""

    parts: Sequence[Drawn] = ()
    prompt: str = ""
    buttons: Sequence[Drawn] = ()
    """One for each legal action. Its `cards` are those that a person picks to play it, if any."""


class PositionRenderer:
    """Draws the positions of one match with the game's picture.

    If the game has no picture, or its picture raises an error, the game's text is used instead.
    """

    def __init__(self, host: Host, ruleset: Ruleset, names: Sequence[str]) -> None:
        self._picture: Picture | None = host.picture(ruleset.game)
        self._ruleset = ruleset
        self._names = names
        self._extras = WatchedExtras(ruleset.seats)

    @property
    def has_picture(self) -> bool:
        return self._picture is not None

    def draw(self, game: Game, seat: int | None) -> list[Drawn]:
        """Draw what a seat can see, or what a spectator can see if `seat` is None."""
        return [part for part in self._parts(game, seat, ()) if part["kind"] != "button"]

    def draw_everything(self, game: Game, by_seat: Sequence[list[Drawn]]) -> list[Drawn]:
        """Draw the spectator's view, with what the seats' own drawings reveal added to it."""
        public = self.draw(game, None)
        concealed = [part for parts in by_seat for part in parts if part["kind"] in _CONCEALING]
        own_texts = [
            part | {"seat": seat}
            for seat, parts in enumerate(by_seat)
            for part in parts
            if part["kind"] == "text" and part not in public
        ]
        return [
            _least_hidden(part, concealed) if part["kind"] in _CONCEALING else part
            for part in public
        ] + own_texts

    def offer(self, game: Game, seat: int, legal: Sequence[Action]) -> Offer:
        """Draw the position for a person who has to choose, with one button for each legal action.

        The picture's own button is used where there is one. Otherwise a plain one is made, and a
        kind with many actions is grouped by its first argument.
        """
        parts = self._parts(game, seat, legal)
        from_picture = {part["action"]: part for part in parts if part["kind"] == "button"}
        kinds = Counter(action.kind for action in legal)
        hands = [
            set(each["cards"]) for each in parts if each["kind"] == "cards" and each["playable"]
        ]
        buttons = []
        for action in legal:
            is_picked = bool(action.args) and any(each.issuperset(action.args) for each in hands)
            crowded = kinds[action.kind] > _MAX_UNGROUPED_BUTTONS and len(action.args) > 1
            under = [f"{action.kind} {action.args[0]}".capitalize()] if crowded else []
            label = (action.kind if is_picked else action).capitalize()
            button = from_picture.get(action) or part_as_json(Button(label, action, under=under))
            buttons.append(button | {"action": action.label, "cards": action.args * is_picked})
        prompt = printable(prompt_of(game, seat, self._names), _MAX_LABEL)
        return Offer([part for part in parts if part["kind"] != "button"], prompt, buttons)

    def _parts(self, game: Game, seat: int | None, legal: Sequence[Action]) -> list[Drawn]:
        if self._picture is not None:
            self._extras.move_to(views.normalised(game.extras(seat)))
            view = view_of(game, seat)
            scene = Scene(view, self._extras, self._ruleset, seat, self._names, legal)
            try:
                parts = [*self._picture(scene), *self._extras.unread_parts()]
                return [part_as_json(part) for part in parts]
            except (Exception, SystemExit) as error:
                get_logger().warning(
                    "picture failed", game=self._ruleset.game, error=describe_error(error)
                )
                self._picture = None
        return [part_as_json(Text(text_of(game, seat, self._names)))]


def part_as_json(part: Part) -> Drawn:
    """Convert a part of a picture to JSON values."""
    kind = next((_KINDS[cls] for cls in type(part).__mro__ if cls in _KINDS), None)
    if kind is None:
        raise TypeError(f"a picture must be made of parts, not {part!r}")
    drawn = {name: _plain(value) for name, value in vars(part).items()} | {"kind": kind}
    return drawn | {"label": printable_lines(part.label[:_MAX_TEXT])} if kind == "text" else drawn


def _plain(value: Any) -> Any:
    if value is None or type(value) is int:
        return value
    if isinstance(value, str):
        return printable(value, _MAX_LABEL)
    if isinstance(value, Iterable):
        return [_plain(item) for item in value]
    if not math.isfinite(value):
        raise ValueError(f"{value} cannot be drawn")
    return views.tidy_number(value)


def _least_hidden(part: Drawn, others: Sequence[Drawn]) -> Drawn:
    """Return the drawing of this cup or these cards that hides the least."""
    identity = itemgetter("kind", "seat", "label")
    same = [each for each in others if identity(each) == identity(part)]
    return min([part, *same], key=itemgetter("hidden"))
