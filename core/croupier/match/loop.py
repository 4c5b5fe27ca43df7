"""The match loop. Bots in process, bots over gRPC and people differ only in who answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from croupier.engine.dice import DiceStream, Secret
from croupier.engine.faults import Cause, Fault
from croupier.engine.position import MAX_FORCED, catalogue_action, only_action
from croupier.errors import GameError, describe_error
from croupier.match.observations import Observations
from croupier.match.player import LATER, Chooser, Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.turn import Turn, as_label, choose_at_random, new_turn
from croupier.replays.encoding import encode_replay
from croupier.rules.action import list_actions
from croupier.rules.result import final_result, result_so_far
from croupier.rules.waits import Choice, Result, Roll
from croupier.text import printable


class Match(Observations):
    """One match, from the first roll to the result. Call `advance` until it is `over`."""

    _answer: object = None

    def __init__(
        self,
        table: Table,
        players: Sequence[Player | None],
        secret: Secret,
        settings: MatchSettings,
        wake: Callable[[Match], None],
    ) -> None:
        """A seat whose player is None is forfeit. `wake` is told when a late answer has come."""
        self.table = table
        self.number = table.number
        self.ruleset = table.ruleset
        self.steps = []
        self.decisions = 0
        self.faults: dict[int, Fault] = {}
        self.over = False
        self.result: Result | None = None
        """With faults counted. None until the match is over, and for ever if it is void."""
        self.void = ""
        """If the game's code failed, its error."""
        self.stopped_at = 0
        """The step limit, if the match ran into it."""
        self._players = players
        self._secret = secret
        self._settings = settings
        self._wake = wake
        self._loop = self._play()

    def advance(self) -> None:
        """Play on until a player puts off its answer, or the match is over."""
        try:
            if not self.void and next(self._loop, None) is LATER:
                return
        except (Exception, SystemExit) as error:
            self.void = describe_error(error)
        if self.void and self.ruleset.rules:
            self.void += f"; check the house rules in force ({', '.join(self.ruleset.rules)})"
        self.over = True
        for seat, player in enumerate(self._players):
            if player is not None:
                player.leave(self, seat)

    def answer(self, label: object) -> None:
        """Give the answer that was put off."""
        self._answer = label
        self._wake(self)

    def fail(self, cause: Cause, detail: str) -> None:
        """Report that the answer that was put off will never come."""
        self.answer(_Failure(cause, printable(detail, 300)))

    def abandon(self, reason: str) -> None:
        """Make a waiting match void. Any answer that still comes is ignored."""
        self.void = reason
        self._wake(self)

    def _play(self) -> Iterator[object]:
        ruleset, steps = self.ruleset, self.steps
        actions, ids = ruleset.actions, ruleset.ids
        dice = DiceStream(self._secret, self.table.deal, ruleset.seats)
        asks = []
        for seat, player in enumerate(self._players):
            asks.append(player.sit(self, seat) if player else self._forfeit(seat))
        self._game = ruleset.new_game()
        wait = self._game.start()
        taken = forced = 0
        limit = self._settings.step_limit

        while True:
            if type(wait) is Roll:
                if taken == limit:
                    break
                taken += 1
                seat, then = wait.seat, wait.then
                faces = dice.roll(seat, wait.dice, wait.sides)
                steps.append(2 * seat)
                steps.append(len(faces))
                steps += faces
                wait = then(faces)
                continue
            if type(wait) is not Choice:
                self.result = final_result(wait, ruleset.seats, self.faults)
                return

            seat, legal, act = wait.seat, tuple(wait.legal), wait.then
            if (choices := len(legal)) < 2:
                if (forced := forced + 1) > MAX_FORCED:
                    raise GameError("the game makes forced choices without end")
                wait = act(catalogue_action(ruleset, only_action(wait)))
                continue
            if taken == limit:
                break
            taken += 1
            turn = new_turn(self, len(steps), seat, legal, dice.seed(seat))
            try:
                answer = asks[seat](turn)
            except GameError:
                raise
            except (Exception, SystemExit) as error:
                answer = _Failure(Cause.CRASH, describe_error(error))
            if answer is LATER:
                yield LATER
                answer = self._answer
            if not (isinstance(answer, str) and answer in legal):
                self.faults[seat] = _fault(turn, taken, answer)
                asks[seat] = choose_at_random
                answer = choose_at_random(turn)
            try:
                id = ids[answer]
            except KeyError:
                id = ids[catalogue_action(ruleset, answer)]
            steps += (2 * seat + 1, id, choices)
            self.decisions += 1
            wait = act(actions[id])

        self.stopped_at = limit
        self.result = final_result(result_so_far(self._game), ruleset.seats, self.faults)

    def _forfeit(self, seat: int) -> Chooser:
        self.faults[seat] = Fault(seat, 0, Cause.SUSPENSION, "too many faults in a row")
        return choose_at_random

    def packed(self) -> bytes:
        """Return the finished match in the form that is stored."""
        deal = self.table.deal
        return encode_replay(deal, self.steps, self.result, self.faults, self.stopped_at, self.void)

    @property
    def aliases(self) -> Sequence[str]:
        return () if self._settings.anonymous else _aliases(self.table.bots)


@lru_cache(maxsize=4096)
def _aliases(bots: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(f"bot-{id}" for id in bots)


class _Failure(NamedTuple):
    cause: Cause
    detail: str


def _fault(turn: Turn, step: int, answer: object) -> Fault:
    if isinstance(answer, _Failure):
        return Fault(turn.seat, step, *answer)
    detail = f"answered `{as_label(answer)}`, which is not legal; it had {list_actions(turn.legal)}"
    return Fault(turn.seat, step, Cause.ILLEGAL, printable(detail, 300))
