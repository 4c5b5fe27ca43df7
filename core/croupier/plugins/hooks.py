"""The hooks that a plugin may implement, and the Bot class that `register_bots` returns.

A plugin is a module with one or more of these functions, each marked with `@croupier.hookimpl`:

    @hookimpl
    def register_games():
        return [MyGame]
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate

import pluggy

from croupier.rules.game import Game, HouseRule

if TYPE_CHECKING:
    from croupier.plugins.formats import Format
    from croupier.replays.replay import Replay
    from croupier.rules.picture import Picture
    from croupier.rules.ruleset import Ruleset
    from croupier.rules.values import Values

hookspec = pluggy.HookspecMarker("croupier")
hookimpl = pluggy.HookimplMarker("croupier")
"""The decorator that marks a plugin's function as an implementation of the hook of that name."""


@dataclass(frozen=True)
class Bot:
    """An in-process bot that a plugin registers, so that users can refer to it by `name`.

        def hold_at(turn, limit=20):
            '''Holds once the turn's total reaches `limit`.'''
            return "hold" if turn.view.turn_total >= limit else "roll"

        @hookimpl
        def register_bots():
            return [Bot("cautious", hold_at, game="pig")]

    `strategy` is a function like `choose(turn)`, or a class with such a method, which gets one
    instance for each seat of each match. Its docstring is the bot's description. Its keyword
    arguments are the bot's parameters, which users set as in `cautious:limit=25`.

    `game` is the id of the game that the bot plays. Without one, it plays every game.

    `prepare` is called before play with each ruleset, and with the bot's parameters as keywords. It
    may do slow work. If the bot cannot play the ruleset, it raises an InputError that names a bot
    which can.

    Raise `version` whenever you change how the bot plays. A stored league then plays its matches
    again, and does not mix two bots' results. If the change affects only some rulesets, give a
    function of the ruleset, as `turn.ruleset` describes it, so that other leagues keep their
    matches.
    """

    name: str
    strategy: Callable[..., Any]
    game: str | None = None
    prepare: Callable[Concatenate[Ruleset, ...], object] | None = None
    version: int | Callable[[Any], int] = 1


@hookspec
def register_games() -> Iterable[type[Game]]:
    """Return the plugin's games, as a list of Game subclasses."""


@hookspec
def register_house_rules() -> Iterable[type[HouseRule]]:
    """Return the plugin's HouseRule subclasses. They may be for games of other plugins."""


@hookspec
def register_bots() -> Iterable[Bot]:
    """Return the plugin's bots, as a list of Bot objects."""


@hookspec
def register_formats() -> Iterable[type[Format]]:
    """Return the plugin's tournament formats, as a list of Format subclasses."""


@hookspec
def register_values() -> Mapping[str, type[Values]]:
    """Return a dict from game id to the Values subclass that gives the chances of winning."""


@hookspec
def register_pictures() -> Mapping[str, Picture]:
    """Return a dict from game id to the function that draws a position in a browser.

    The function takes a Scene, and returns or yields parts such as Dice and Tally.
    """


@hookspec
def register_reports() -> Mapping[str, Callable[[Mapping[str, Any]], Iterable[Iterable[object]]]]:
    """Return a dict from title to a function that adds a table to a league's front page.

    The function takes the document that `croupier league standings --json` prints. It returns the
    table's rows, of which the first holds the headings.
    """


@hookspec
def register_commands() -> Mapping[str, Callable[..., None]]:
    """Return a dict from a command's one or two words, such as `league run`, to a Typer function.

    A function that takes a `typer.Context` finds the Host in `context.obj`.
    """


@hookspec
def match_finished(replay: Replay) -> None:
    """Receive the Replay of a match that has ended. In a league, it has just been stored.

    A league's matches come in no fixed order. One comes a second time if it is played again, as
    when a suspension begins or ends, and the later Replay then replaces the earlier.

    An exception from this hook is logged, and affects neither the match nor other plugins.
    """
