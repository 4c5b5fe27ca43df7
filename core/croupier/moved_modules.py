"""Keeping pickles readable after the module of a public class has moved.

A pickle names each class by its module. A bot's saved policy may hold Actions, for example, and it
must still load in every later release.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "croupier.action": "croupier.rules.action",
    "croupier.fault": "croupier.engine.faults",
    "croupier.picture": "croupier.rules.picture",
    "croupier.replay": "croupier.replays.replay",
    "croupier.ruleset": "croupier.rules.ruleset",
    "croupier.steps": "croupier.engine.steps",
    "croupier.turn": "croupier.match.turn",
    "croupier.views": "croupier.rules.views",
    "croupier.waits": "croupier.rules.waits",
}
"""The current name of each module, by the name that an earlier release wrote in pickles."""


class MovedModuleFinder:
    """An import hook that gives the current module to anyone who imports an earlier name."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Leave it to Python to make the placeholder that `exec_module` replaces."""

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
