"""The choices that a person has when starting a match in a browser.

A request can choose only among registered names, so it can never name a file or a command.
"""

import inspect
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from starlette.datastructures import QueryParams

from croupier.bots.entrant import Entrant
from croupier.bots.lookup import find_entrant
from croupier.bots.spec import BotSpec
from croupier.console.logs import get_logger
from croupier.errors import InputError, match_name
from croupier.plugins.host import Host
from croupier.rules.compose import describe_seats, options_of
from croupier.rules.options import Option
from croupier.rules.ruleset import Ruleset, description_of

T = TypeVar("T")

_OPTION_FIELD = "set-"


class MatchRequest(NamedTuple):
    """The ruleset and the opponents that a person has asked for."""

    ruleset: Ruleset
    opponents: list[Entrant]
    query: str
    """The form as a query string, for the link to play again."""


class GameChoices:
    """One game, with the house rules, options and bots that a person may choose for it."""

    def __init__(self, host: Host, name: str) -> None:
        game = host.game(name)
        find_rule = partial(host.find, "house rule", game=game.id)
        rules = _usable(host.names("house rule", game.id), find_rule)
        self._host = host
        self.description = description_of(game)
        self.rules = [description_of(rule) for rule in rules.values()]
        self.seats = describe_seats(game.seat_counts)
        self._game, self._rules = game, rules
        self.options = _offered_options([*rules.values(), game])
        """The options of the game and of all its house rules."""
        self.bots = _usable(
            host.names("bot", game.id), partial(_bot_description, host, game=game.id)
        )

    @property
    def is_luck_alone(self) -> bool:
        """Whether the game has no decisions, unless a house rule adds some."""
        try:
            return not self._host.ruleset(self._game.id).actions
        except InputError:
            return False

    def options_under(self, rules: Sequence[str]) -> dict[str, Option]:
        """Return the options, with the defaults that they have under these house rules."""
        try:
            classes: Sequence[type] = self._host.ruleset(self._game.id, rules).new_game.__bases__
        except InputError:
            classes = (self._game, *(self._rules[rule] for rule in rules))
        return {
            name: replace(self.options[name], default=option.default)
            for name, option in _offered_options(classes).items()
            if name in self.options
        }

    def parse_options(self, form: QueryParams, wanted: Container[str]) -> dict[str, object]:
        """Read the values of the `wanted` options. Raise InputError for one that is invalid."""
        options = {}
        for field, typed in form.items():
            if field.startswith(_OPTION_FIELD) and typed:
                name = match_name("option", field.removeprefix(_OPTION_FIELD), self.options)
                if name in wanted:
                    options[name] = self.options[name].parse(name, typed)
        return options

    def parse_form(self, form: QueryParams) -> MatchRequest:
        """Turn a submitted form into a request, raising InputError if a choice is invalid."""
        options = self.parse_options(form, self.options)
        bots = [match_name("bot", typed, self.bots) for typed in form.getlist("bot") if typed]
        game, rules = self.description.name, form.getlist("rule")
        ruleset = self._host.ruleset(game, rules, options, seats=1 + len(bots))
        return MatchRequest(
            ruleset, [find_entrant(self._host, BotSpec(bot, {})) for bot in bots], str(form)
        )


def playable_games(host: Host) -> list[GameChoices]:
    """List the games that can be played."""
    games = _usable(host.names("game"), partial(GameChoices, host))
    return [each for name, each in games.items() if each.options or host.accepts_defaults(name)]


def _usable(names: Iterable[str], find: Callable[[str], T]) -> dict[str, T]:
    """Look up each name, skipping any that cannot be used, as when two plugins claim it."""
    found = {}
    for name in names:
        try:
            found[name] = find(name)
        except InputError as error:
            get_logger().warning("cannot be offered for play in a browser", error=str(error))
    return found


def _offered_options(parts: Iterable[type]) -> dict[str, Option]:
    """Return only the numbers and booleans, because a game might treat text as a file's path."""
    return {
        name: _bounded(option)
        for part in parts
        for name, option in options_of(part).items()
        if isinstance(option.default, int | float)
    }


def _bounded(option: Option) -> Option:
    """Limit a numeric option to twice its default's size, or 10 if that is more.

    This stops anyone from asking the server for an enormous match.
    """
    limit = max(2 * abs(option.default), 10)
    return replace(
        option,
        minimum=-limit if option.minimum is None else max(option.minimum, -limit),
        maximum=limit if option.maximum is None else min(option.maximum, limit),
    )


def _bot_description(host: Host, name: str, game: str) -> str:
    bots = host.bots(name)
    return inspect.cleandoc((bots.get(game) or bots[None]).strategy.__doc__ or "")
