"""Loading an OpenSpiel game from text that a stranger may have written."""

import difflib
import re
import subprocess
import sys
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from croupier import InputError

_MOST_CHARACTERS, _MOST_ACTIONS, _TRIAL_SECONDS = 2000, 200_000, 120
# The text is searched as it stands, so that a parameter of a nested game is found too.
_FILE_PARAMETER = re.compile(r"\b(\w*(?:file|path|root)\w*)\s*=", re.IGNORECASE)
_SEAT_PARAMETERS = ("players", "num_players", "numPlayers")


@lru_cache(maxsize=64)
def load(text: str, seats: int) -> Any:
    """Return the game that a text like `go(board_size=9)` names, or raise an InputError.

    If the text leaves the number of players open, it becomes `seats`.
    """
    if find_spec("pyspiel") is None:
        raise InputError("OpenSpiel is not installed; install Croupier with its `openspiel` extra")
    import pyspiel

    kind = _kind_of(text := text.strip())
    if (text != kind.short_name or not kind.default_loadable) and (why := _failure_in_trial(text)):
        raise InputError(f"OpenSpiel cannot play `{text:.80}`: {why:.300}")
    parameters = pyspiel.game_parameters_from_string(text)
    if kind.min_num_players <= seats <= kind.max_num_players:
        for name in kind.parameter_specification.keys() & _SEAT_PARAMETERS:
            parameters.setdefault(name, seats)
    del parameters["name"]
    game = pyspiel.load_game(kind.short_name, parameters)
    _check_playable(game, seats)
    return game


def _kind_of(text: str) -> Any:
    """Return the GameType that a text names, once the text is safe to pass to OpenSpiel."""
    import pyspiel

    if len(text) > _MOST_CHARACTERS or not text.isascii():
        raise InputError(
            f"option `game` must be ASCII text of up to {_MOST_CHARACTERS:,} characters"
        )
    if found := _FILE_PARAMETER.search(text):
        raise InputError(f"the parameter `{found[1]}` names a file, which a game may not read")
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if (name := text.partition("(")[0]) not in kinds:
        near = difflib.get_close_matches(name.lower(), kinds, n=1)
        advice = f"did you mean `{near[0]}`?" if near else "use its short name, like `leduc_poker`"
        raise InputError(f"OpenSpiel has no game `{name:.80}`; {advice}")
    return kinds[name]


@lru_cache(maxsize=64)
def _failure_in_trial(text: str) -> str | None:
    """Try a game in a process of its own, and return why it failed, if it did."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("trial.py"))]
    try:
        done = subprocess.run(
            command, input=text.encode(), capture_output=True, timeout=_TRIAL_SECONDS
        )
    except subprocess.TimeoutExpired:
        return "it is too slow; try a smaller game"
    if done.returncode == 0:
        return None
    reason = " ".join(done.stdout.decode(errors="replace").split())
    return reason or "it crashed, or took too much time or memory; check its parameters"


def _check_playable(game: Any, seats: int) -> None:
    kind = game.get_type()  # Parameters can change it, as when one game wraps another.
    name = kind.short_name
    if kind.chance_mode == kind.ChanceMode.SAMPLED_STOCHASTIC:
        raise InputError(
            f"`{name}` samples its own chance, so it cannot use our dice,"
            " and its replays could not be verified"
        )
    if kind.dynamics == kind.Dynamics.MEAN_FIELD:
        raise InputError(f"`{name}` is a mean field game, which has no seats")
    if (actions := game.num_distinct_actions()) > _MOST_ACTIONS:
        raise InputError(f"`{name}` has {actions:,} actions, and the limit is {_MOST_ACTIONS:,}")
    has_text = kind.provides_information_state_string or kind.provides_observation_string
    if kind.information == kind.Information.IMPERFECT_INFORMATION and not has_text:
        raise InputError(f"`{name}` has secrets, and cannot say in text what one seat knows")
    if (players := game.num_players()) != seats:
        raise InputError(f"this game of `{name}` seats {players}, not {seats}")
