"""Adapters that present any ruleset as a PettingZoo environment or an OpenSpiel game.

`Features` and `information_state` give a bot the same observations, so that a policy trained in
either library can play as a bot. The names in `__all__` are public, and importing them needs
neither library.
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
    """Return a PettingZoo AEC environment for a ruleset. This needs the `pettingzoo` extra.

    Seat N is the agent `player_N`, and an action is its index in `ruleset.actions`. An observation
    is a dict of an `action_mask` and an `observation` vector, which `env.features` describes. The
    environment rolls the dice itself.

        env = pettingzoo_env(Host().ruleset("pig"))
        env.reset(seed=1)
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            over = terminated or truncated
            env.step(None if over else env.action_space(agent).sample(seen["action_mask"]))

    Rewards come at the end of a match, which is truncated at 10,000 steps. With `payoff="win"`, a
    sole winner gets 1 and the losers share -1. With `payoff="score"`, a seat gets its score minus
    the mean score or, in a match of one seat, its score. `render_mode` may be `"ansi"`, or
    `"human"` to print the position after each step.
    """
    _require("pettingzoo", extra="pettingzoo")
    from croupier.bridges.pettingzoo import Environment

    return Environment(ruleset, payoff, render_mode)


def openspiel_game(ruleset: Ruleset, *, payoff: str = "win") -> SpielGame:
    """Return a `pyspiel.Game` for a ruleset. This needs the `openspiel` extra.

    A player is a seat, an action is its index in `ruleset.actions`, and rolls are chance nodes with
    exact probabilities. `payoff` and the step limit are as for `pettingzoo_env`.

        game = openspiel_game(Host().ruleset("pig"))
        outcomes = game.new_initial_state().chance_outcomes()

    The game has information state strings and observation tensors, but no information state tensor.
    It and its states can be pickled, but it cannot be loaded by name. It is declared to have
    perfect information if its code has no way to set `seen_by`.
    """
    _require("pyspiel", extra="openspiel")
    from croupier.bridges.openspiel import SpielGame

    return SpielGame(ruleset, payoff)


def _require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"this bridge needs `{module}`; run `pip install '.[{extra}]'` in Croupier's folder"
        )
