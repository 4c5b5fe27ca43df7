"""Leagues, their databases and standings, stored replays, duels and balance reports.

This package is a Croupier plugin, and it depends on no particular game. The names in `__all__` are
its public Python API. Every other module and name is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from croupier_tournament.api import (
        read_replays,
        read_standings,
        run_balance,
        run_duel,
        run_league,
    )

__all__ = ["read_replays", "read_standings", "run_balance", "run_duel", "run_league"]

# Every command imports this package, so the API loads only when one of its names is used.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'croupier_tournament' has no attribute {name!r}")
        return getattr(import_module("croupier_tournament.api"), name)
