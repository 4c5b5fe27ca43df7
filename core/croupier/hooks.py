"""The hooks that a plugin may implement. Mark each with `@croupier.hookimpl`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pluggy

from croupier.game import Game, HouseRule

if TYPE_CHECKING:
    from croupier.replay import Replay

hookspec = pluggy.HookspecMarker("croupier")
hookimpl = pluggy.HookimplMarker("croupier")


@dataclass(frozen=True)
class Bot:
    """A bot that users can call by name. It runs in the host's process.

    `strategy` is a function like `choose(turn)`, or a class with such a method, and its docstring
    is the bot's description. Without a `game`, the bot plays every game.
    """

    name: str
    strategy: Callable[..., Any]
    game: str | None = None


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
def register_commands() -> Mapping[str, Callable[..., None]]:
    """Return Typer command functions by the words that call them, such as `league run`."""


@hookspec
def match_finished(replay: Replay) -> None:
    """Hear of a match that has ended. In a league, it has just been stored."""
