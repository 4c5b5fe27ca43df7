"""The match loop, which is the same for in-process bots, bots over gRPC and people."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Final, final

from croupier.engine.dice import DiceStream, Secret
from croupier.engine.faults import Cause, Fault
from croupier.engine.position import MAX_FORCED, catalogue_action, only_action
from croupier.errors import GameError, describe_error
from croupier.match.answers import Failure, fault_for
from croupier.match.observations import Observations
from croupier.match.player import LATER, Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.turn import choose_at_random, new_turn
from croupier.replays.encoding import encode_replay
from croupier.replays.replay import Replay
from croupier.rules.result import final_result, result_so_far
from croupier.rules.waits import Choice, Result, Roll
from croupier.text import printable


@final
class Match:
    """One match, from the first roll to the result. Call `advance` until it is `over`.

    A player that cannot answer at once returns `LATER`, which pauses the loop. It then calls
    `answer`, `fail` or `abandon`. Those three methods and `advance` are the only ways to change a
    match: its attributes are read-only.
    """

    __slots__ = (
        *("table", "number", "ruleset", "steps", "faults", "observations"),
        *("_over", "_result", "_void", "_stopped_at", "_decisions"),
        *("_players", "_wake", "_answer", "_loop"),
    )

    def __init__(
        self,
        table: Table,
        players: Sequence[Player | None],
        secret: Secret,
        settings: MatchSettings,
        wake: Callable[[Match], None],
    ) -> None:
        """Set up a match, without playing any of it.

        A seat whose player is None is forfeited. `wake` is called when a paused match is ready to
        be advanced again.
        """
        steps: list[int] = []
        faults: dict[int, Fault] = {}
        self.table: Final = table
        self.number: Final = table.number
        self.ruleset: Final = table.ruleset
        self.steps: Final[Sequence[int]] = steps
        """The steps so far, packed as `Replay.steps` in game.proto describes."""
        self.faults: Final[Mapping[int, Fault]] = faults
        """The faults so far, by seat."""
        self.observations: Final = Observations(table, steps, settings.anonymous)
        self._over = False
        self._result: Result | None = None
        self._void = ""
        self._stopped_at = self._decisions = 0
        self._players = players
        self._wake = wake
        self._loop = self._play(steps, faults, secret, settings.step_limit)

    def __init_subclass__(cls) -> None:
        raise TypeError("there is one match loop; write a Player to change who answers its turns")

    @property
    def over(self) -> bool:
        """Whether the match has ended, with a result or as void."""
        return self._over

    @property
    def result(self) -> Result | None:
        """The result, with faulted seats placed last. None during play, and if it is void."""
        return self._result

    @property
    def void(self) -> str:
        """Why the match is void, such as an error in the game's code. Empty if it is not void."""
        return self._void

    @property
    def stopped_at(self) -> int:
        """The step limit if the match reached it, and otherwise 0."""
        return self._stopped_at

    @property
    def decisions(self) -> int:
        """How many turns have been answered."""
        return self._decisions

    @property
    def late_answer(self) -> object:
        """What `answer` or `fail` last supplied."""
        return self._answer

    def advance(self) -> None:
        """Play on until a player returns `LATER`, or the match is over."""
        try:
            if not self._void and next(self._loop, None) is LATER:
                return
        except (Exception, SystemExit) as error:
            self._void = describe_error(error)
        if self._void and self.ruleset.rules:
            self._void += f"; check the house rules in force ({', '.join(self.ruleset.rules)})"
        self._over = True
        for seat, player in enumerate(self._players):
            if player is not None:
                player.leave(self, seat)

    def answer(self, label: object) -> None:
        """Supply the answer that the match is waiting for."""
        self._answer = label
        self._wake(self)

    def fail(self, cause: Cause, detail: str) -> None:
        """Report that the answer that the match is waiting for will never come."""
        self.answer(Failure(cause, printable(detail, 300)))

    def abandon(self, reason: str) -> None:
        """Make a waiting match void. Any answer that still comes is ignored."""
        self._void = reason
        self._wake(self)

    def encode(self) -> bytes:
        """Return the finished match in the form that is stored."""
        return encode_replay(
            self.table.deal, self.steps, self._result, self.faults, self._stopped_at, self._void
        )

    def replay(self, names: Sequence[str]) -> Replay:
        """Return the finished match as a Replay, given the name of each seat's bot."""
        return Replay.decode(self.encode(), self.number, self.ruleset, names)

    def _play(
        self, steps: list[int], faults: dict[int, Fault], secret: Secret, limit: int
    ) -> Iterator[object]:
        """Run the game, yielding whenever a player returns `LATER`.

        This is the hot path of every league. That is why it has its own copy of
        `skip_forced_choices`, and calls as few functions as it can.
        """
        ruleset, observations = self.ruleset, self.observations
        actions, ids = ruleset.actions, ruleset.ids
        dice = DiceStream(secret, self.table.deal, ruleset.seats)
        choosers = []
        for seat, player in enumerate(self._players):
            if player is None:
                faults[seat] = Fault(seat, 0, Cause.SUSPENSION, "suspended for earlier faults")
            choosers.append(choose_at_random if player is None else player.sit(self, seat))
        game = observations.game = ruleset.new_game()
        wait = game.start()
        taken = forced = 0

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
                self._result = final_result(wait, ruleset, faults)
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
            turn = new_turn(observations, len(steps), seat, legal, dice.seed(seat))
            try:
                answer = choosers[seat](turn)
            except GameError:
                raise
            except (Exception, SystemExit) as error:
                answer = Failure(Cause.CRASH, describe_error(error))
            if answer is LATER:
                yield LATER
                answer = self._answer
            if not (isinstance(answer, str) and answer in legal):
                faults[seat] = fault_for(turn, taken, answer)
                choosers[seat] = choose_at_random  # A random stand-in takes over the seat.
                answer = choose_at_random(turn)
            try:
                id = ids[answer]
            except KeyError:
                id = ids[catalogue_action(ruleset, answer)]
            steps += (2 * seat + 1, id, choices)
            self._decisions += 1
            wait = act(actions[id])

        self._stopped_at = limit
        self._result = final_result(result_so_far(game), ruleset, faults)
