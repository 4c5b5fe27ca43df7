"""Any ruleset as a PettingZoo environment or an OpenSpiel game, and the way back to a bot.

The names in `__all__` are public. Importing them needs neither library.
"""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from croupier.bridges.features import Features
from croupier.bridges.information import information_state
from croupier.errors import InputError

if TYPE_CHECKING:
    from croupier.bridges.openspiel import SpielGame
    from croupier.bridges.pettingzoo import Environment
    from croupier.rules.ruleset import Ruleset

__all__ = ["Features", "information_state", "openspiel_game", "pettingzoo_env"]


def pettingzoo_env(
    ruleset: Ruleset, *, payoff: str = "win", render_mode: str | None = None
) -> Environment:
    """Make an AEC environment. `payoff` is `win` or `score`, and `render_mode` may be `ansi`."""
    _require("pettingzoo", extra="pettingzoo")
    from croupier.bridges.pettingzoo import Environment

    return Environment(ruleset, payoff, render_mode)


def openspiel_game(ruleset: Ruleset, *, payoff: str = "win") -> SpielGame:
    """Make a `pyspiel.Game`. `payoff` is `win` or `score`."""
    _require("pyspiel", extra="openspiel")
    from croupier.bridges.openspiel import SpielGame

    return SpielGame(ruleset, payoff)


def _require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"this bridge needs `{module}`: `pip install '.[{extra}]'` in Croupier's folder"
        )
