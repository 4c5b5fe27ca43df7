"""The base class for a game's value function, which gives each seat's chance of winning."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll


class Values(ABC):
    """A value function: each seat's chance of winning from any position of one ruleset.

    Subclass this, implement `chances`, and return the subclass from `register_values`. Croupier
    uses it to remove luck from results, to find mistakes in `croupier review`, and to plot the
    winning chances in the replay viewer. This is a rough guess for two-seat Pig:

        class BankLead(Values):
            def chances(self, game, waiting):
                chance = 0.5 + (game.banks[0] - game.banks[1]) / (2 * game.goal)
                return chance, 1 - chance

    The chances need not be accurate. Poor estimates remove less luck and give a poor review, but
    they do not bias a win share, provided that they depend only on the position.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        """Prepare for one ruleset. A subclass does any slow work, such as solving the game, here.

        If it cannot handle the ruleset, it raises InputError with the reason.
        """
        self.ruleset = ruleset

    @abstractmethod
    def chances(self, game: Any, waiting: Roll | Choice) -> Sequence[float]:
        """Return each seat's chance of winning, counting a win shared by n seats as 1/n.

        `game` is the Game instance, hidden state included, and must not be changed. `waiting` is
        the Roll or Choice that it is waiting for.
        """

    def after_roll(self, game: Any, rolls: Sequence[Faces]) -> Sequence[Sequence[float]] | None:
        """Return the seats' chances after each of `rolls`, the outcomes of the awaited roll.

        Override this only for speed. If it returns None, as it does by default, Croupier plays each
        outcome on a copy of the game and calls `chances`.
        """
        return None
