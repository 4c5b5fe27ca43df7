"""The player for a launched bot, which gives each of the partners of a side its own process."""

from collections.abc import Callable, Iterable
from itertools import chain

from croupier.match.answers import Failure
from croupier.match.loop import Match
from croupier.match.player import Chooser
from croupier.match.thinking_time import ThinkingTime
from croupier.match.turn import Turn
from croupier.server.grpc_player import GrpcPlayer


class LaunchedPlayer:
    """Passes each seat to the GrpcPlayer for its position within its side.

    Instances in one process share their globals, so partners there could see each other's secrets.
    A bot whose seats have no partners needs only the first process.
    """

    def __init__(self, new_process: Callable[[int], GrpcPlayer]) -> None:
        """`new_process` returns the player for a position within a side."""
        self.before_sending: Callable[[Iterable[Match]], None] = lambda matches: None
        self._new_process = new_process
        self._processes: list[GrpcPlayer] = []
        self._add_process()

    @property
    def thinking(self) -> ThinkingTime:
        return ThinkingTime.total(each.thinking for each in self._processes)

    @property
    def seconds_a_decision(self) -> float:
        return max([each.seconds_a_decision for each in self._processes])

    @property
    def is_slow(self) -> bool:
        return any(each.is_slow for each in self._processes)

    @property
    def seated(self) -> int:
        return self._processes[0].seated

    @property
    def concurrency(self) -> int:
        return self._processes[0].concurrency

    @property
    def incidents(self) -> Iterable[Failure]:
        return chain.from_iterable(each.incidents for each in self._processes)

    def take_incidents(self, *, unsettled: bool) -> list[Failure]:
        return [f for each in self._processes for f in each.take_incidents(unsettled=unsettled)]

    def take_thinking(self, *, unfinished: bool) -> ThinkingTime:
        return ThinkingTime.total(p.take_thinking(unfinished=unfinished) for p in self._processes)

    def recall(self, match: Match, turn: Turn) -> None:
        self._process_for(match, turn.seat).recall(match, turn)

    def sit(self, match: Match, seat: int) -> Chooser:
        return self._process_for(match, seat).sit(match, seat)

    def leave(self, match: Match, seat: int) -> None:
        self._process_for(match, seat).leave(match, seat)

    def _process_for(self, match: Match, seat: int) -> GrpcPlayer:
        if not match.ruleset.scoring.partnerships:
            return self._processes[0]
        position = match.ruleset.sides[match.ruleset.side_of[seat]].index(seat)
        while len(self._processes) <= position:
            self._add_process()
        return self._processes[position]

    def _add_process(self) -> None:
        self._processes.append(process := self._new_process(len(self._processes)))
        process.before_sending = lambda matches: self.before_sending(matches)
