"""The hooks that a plugin may implement. Mark each with `@croupier.hookimpl`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Concatenate

import pluggy

from croupier.rules.game import Game, HouseRule

if TYPE_CHECKING:
    from croupier.replays.replay import Replay
    from croupier.rules.picture import Picture
    from croupier.rules.ruleset import Ruleset
    from croupier.rules.values import Values

hookspec = pluggy.HookspecMarker("croupier")
hookimpl = pluggy.HookimplMarker("croupier")


@dataclass(frozen=True)
class Bot:
    """A bot that users can call by name. It runs in the host's process.

    `strategy` is a function like `choose(turn)`, or a class with such a method, and its docstring
    is the bot's description. Without a `game`, the bot plays every game.

    `prepare` is called before play with each ruleset, and with the bot's parameters as keywords.
    It may do slow work, and it raises InputError if the bot cannot play, naming what can.
    """

    name: str
    strategy: Callable[..., Any]
    game: str | None = None
    prepare: Callable[Concatenate[Ruleset, ...], object] | None = None


@hookspec
def register_games() -> Iterable[type[Game]]:
    """Return the plugin's games."""


@hookspec
def register_house_rules() -> Iterable[type[HouseRule]]:
    """Return the plugin's house rules, for any game."""


@hookspec
def register_bots() -> Iterable[Bot]:
    """Return the plugin's bots."""


@hookspec
def register_values() -> Mapping[str, type[Values]]:
    """Return, by game id, the class that gives each seat's chance of winning."""


@hookspec
def register_pictures() -> Mapping[str, Picture]:
    """Return, by game id, the function that draws a position for the replay viewer."""


@hookspec
def register_reports() -> Mapping[str, Callable[[Mapping[str, Any]], Iterable[Iterable[object]]]]:
    """Return, by title, functions that make a table for a league's front page.

    Each is given the standings as `--json` prints them, and returns rows, the headings first.
    """


@hookspec
def register_commands() -> Mapping[str, Callable[..., None]]:
    """Return Typer command functions by the words that call them, such as `league run`."""


@hookspec
def match_finished(replay: Replay) -> None:
    """Hear of a match that has ended. In a league, it has just been stored."""
