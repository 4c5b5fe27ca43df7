"""The player for a bot that runs in the host's process."""

from contextlib import suppress
from functools import partial

from croupier.bots.entrant import InProcessBot
from croupier.console.logs import get_logger
from croupier.errors import describe_error
from croupier.match.loop import Match
from croupier.match.player import Chooser
from croupier.match.turn import Turn, new_outcome
from croupier.players.asynchronous import TurnTasks


class InProcessPlayer:
    """Answers each turn by calling the bot's strategy, at once unless that is async."""

    def __init__(self, bot: InProcessBot) -> None:
        self._bot = bot
        self._tasks = TurnTasks()
        self._stateless: dict[str, Chooser] = {}
        self._needs_outcomes = any(s.has_finish or s.keeps_state for s in bot.strategies.values())

    def sit(self, match: Match, seat: int) -> Chooser:
        game = match.ruleset.game
        if (choose := self._stateless.get(game)) is None:
            choose = (strategy := self._bot.strategy(game)).chooser(match.number, seat)
            if strategy.is_async:
                return partial(self._tasks.start, match, choose)
            if not strategy.keeps_state:
                self._stateless[game] = choose
        return choose

    def recall(self, match: Match, turn: Turn) -> None:
        """Show a bot that keeps state a turn that it answered before the match was interrupted."""
        if not (strategy := self._bot.strategy(match.ruleset.game)).is_async:
            with suppress(Exception, SystemExit):
                strategy.chooser(match.number, turn.seat)(turn)

    def leave(self, match: Match, seat: int) -> None:
        if not self._needs_outcomes:
            return
        strategy = self._bot.strategy(match.ruleset.game)
        if strategy.has_finish and match.result is not None:
            try:
                fault = match.faults.get(seat)
                own_fault = fault and match.observations.own_fault(fault)
                ending = len(match.steps), seat, match.result, own_fault
                strategy.finish(
                    new_outcome(match.observations, *ending, with_history=strategy.wants_history)
                )
            except (Exception, SystemExit) as error:
                log = get_logger().bind(bot=self._bot.name, match=match.number)
                log.warning("finish failed", error=describe_error(error))
        if strategy.keeps_state:
            strategy.forget(match.number, seat)
