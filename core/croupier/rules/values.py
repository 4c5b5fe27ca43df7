"""What a plugin subclasses to say who is winning."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll


class Values(ABC):
    """Each seat's chance of winning from any position of one ruleset.

    The chances need not be right. Poor ones take less luck out of a result and make a poor review,
    but they bias no win share, so long as they depend on nothing but the position.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        """Do any solving here. For a ruleset that is out of reach, raise InputError and say why."""
        self.ruleset = ruleset

    @abstractmethod
    def chances(self, game: Any, waiting: Roll | Choice) -> Sequence[float]:
        """Return each seat's chance, without changing the game. A shared win counts in part."""

    def after_roll(self, game: Any, rolls: Sequence[Faces]) -> Sequence[Sequence[float]] | None:
        """Return the chances after each way in which the awaited roll can fall.

        This is only for speed. If it returns None, each of `rolls` is played on a copy of the game.
        """
        return None
