"""Playing on to the next roll with a game's `baseline`, before a position is valued.

In a game of drafts or trades, a roll matters through the decisions that follow it. Those are much
easier to play than to learn.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from croupier.bots.entrant import InProcessBot
from croupier.bots.lookup import find_bot
from croupier.engine.display import view_of
from croupier.engine.position import Position
from croupier.engine.steps import Step
from croupier.match.player import Chooser
from croupier.match.settings import MatchSettings
from croupier.match.turn import Turn
from croupier.plugins.host import Host
from croupier.rules import views
from croupier.rules.game import Game
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice

_MOST_DECISIONS = 50


def settling_bot(host: Host, ruleset: Ruleset) -> Chooser | None:
    """Return the game's `baseline`, if it has one that needs only the position."""
    if host.default_opponent(ruleset.game) != "baseline":
        return None
    bot = find_bot(host, "baseline")
    if not isinstance(bot, InProcessBot):
        return None
    strategy = bot.strategy(ruleset.game)
    needs_more = strategy.keeps_state or strategy.wants_history or strategy.is_async
    return None if needs_more else strategy.chooser(0, 0)


def settled(position: Position, choose: Chooser) -> Position:
    """Return a copy of a position after the decisions that come next. It stops at any fault."""
    if isinstance(position.waiting, Choice):
        position = position.copy()
    for _ in range(_MOST_DECISIONS):
        if not isinstance(wait := position.waiting, Choice):
            break
        # The seed is constant, because a value must depend on the position alone.
        turn = Turn(_Source(position.ruleset, position.game), 0, wait.seat, tuple(wait.legal), 0)
        try:
            action = turn.legal[turn.legal.index(choose(turn))]
        except Exception:
            break
        position = position.after(action)
    return position


class _Source(NamedTuple):
    """What a turn is made from when there is a position and no match."""

    ruleset: Ruleset
    game: Game
    number: int = 0
    aliases: Sequence[str] = ()
    seconds: float = MatchSettings.move_seconds

    def view_at(self, seat: int, mark: int) -> Any:
        return view_of(self.game, seat)

    def extras_at(self, seat: int, mark: int) -> dict[str, Any]:
        return views.normalised(extras) if (extras := self.game.extras(seat)) else {}

    def history_at(self, seat: int, mark: int) -> list[Step]:
        raise LookupError("a position has no history")
