"""Croupier hosts turn-based games for bots.

The names in `__all__` are the public Python API. Every other module and name is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from croupier.action import Action
    from croupier.chance import odds
    from croupier.errors import InputError
    from croupier.game import Game, HouseRule
    from croupier.hooks import Bot, hookimpl
    from croupier.host import Host
    from croupier.options import option
    from croupier.picture import Button, Cup, Dice, Part, Picture, Scene, Tally, Track
    from croupier.replay import Replay
    from croupier.ruleset import Ruleset
    from croupier.state import IllegalStepError, State
    from croupier.turn import Outcome, Turn
    from croupier.values import Values
    from croupier.waits import Choice, Faces, Result, Roll, Wait, rank

__all__ = [
    "Action",
    "Bot",
    "Button",
    "Choice",
    "Cup",
    "Dice",
    "Faces",
    "Game",
    "Host",
    "HouseRule",
    "IllegalStepError",
    "InputError",
    "Outcome",
    "Part",
    "Picture",
    "Replay",
    "Result",
    "Roll",
    "Ruleset",
    "Scene",
    "State",
    "Tally",
    "Track",
    "Turn",
    "Values",
    "Wait",
    "hookimpl",
    "odds",
    "option",
    "rank",
]

# Every bot process imports this package, so each module loads only when one of its names is used.
_HOMES = {
    "action": ["Action"],
    "errors": ["InputError"],
    "game": ["Game", "HouseRule"],
    "hooks": ["Bot", "hookimpl"],
    "host": ["Host"],
    "chance": ["odds"],
    "options": ["option"],
    "picture": ["Button", "Cup", "Dice", "Part", "Picture", "Scene", "Tally", "Track"],
    "replay": ["Replay"],
    "ruleset": ["Ruleset"],
    "state": ["IllegalStepError", "State"],
    "turn": ["Outcome", "Turn"],
    "values": ["Values"],
    "waits": ["Choice", "Faces", "Result", "Roll", "Wait", "rank"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"croupier.{module}"), name)
        raise AttributeError(f"module 'croupier' has no attribute {name!r}")
