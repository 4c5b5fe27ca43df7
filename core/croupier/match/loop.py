"""The match loop, which is the same for in-process bots, bots over gRPC and people."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from croupier.engine.dice import DiceStream, Secret
from croupier.engine.faults import Cause, Fault
from croupier.engine.position import MAX_FORCED, catalogue_action, only_action
from croupier.errors import GameError, describe_error
from croupier.match.answers import Failure, fault_for
from croupier.match.notes import Notes
from croupier.match.observations import Observations
from croupier.match.player import LATER, Chooser, Player
from croupier.match.settings import MatchSettings
from croupier.match.table import Table
from croupier.match.turn import Turn, choose_at_random
from croupier.replays.encoding import encode_notes, encode_replay
from croupier.replays.replay import Replay
from croupier.rules.action import Action
from croupier.rules.result import final_result, result_so_far
from croupier.rules.waits import Choice, Result, Roll, Wait
from croupier.text import printable

IS_COMPILED = not __file__.endswith((".py", ".pyc"))
"""Whether the modules that have `.pxd` files were compiled. Either all of them are, or none."""


def _refuse_subclass(cls: type) -> None:
    raise TypeError("there is one match loop; write a Player to change who answers its turns")


class Match:
    """One match, from the first roll to the result. Call `advance` until it is `over`.

    A player that cannot answer at once returns `LATER`, which pauses the loop. It then calls
    `answer`, `fail` or `abandon`. Those three methods and `advance` are the only ways to change a
    match: its attributes are read-only.
    """

    __slots__ = (
        *("table", "number", "ruleset", "steps", "faults", "observations"),
        *("_over", "_result", "_void", "_stopped_at", "_decisions", "_steps", "_faults"),
        *("_players", "_choosers", "_wake", "_turn", "_seat", "_legal", "_act", "_answer"),
        *("_dice", "_actions", "_ids", "_step_limit", "_steps_taken", "_forced_choices"),
        "_notes",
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
        self._steps: list[int] = []
        self._faults: dict[int, Fault] = {}
        self.table: Final = table
        self.number: Final = table.number
        self.ruleset: Final = table.ruleset
        self.steps: Final[Sequence[int]] = self._steps
        """The steps so far, packed as `Replay.steps` in game.proto describes."""
        self.faults: Final[Mapping[int, Fault]] = self._faults
        """The faults so far, by seat."""
        self.observations: Final = Observations(table, self._steps, settings)
        self._notes: Notes | None = None
        self._over = False
        self._result: Result | None = None
        self._void = ""
        self._stopped_at = self._decisions = 0
        self._players = players
        self._wake = wake
        self._choosers: list[Chooser] = []
        self._actions, self._ids = self.ruleset.actions, self.ruleset.ids
        self._dice = DiceStream(secret, table.deal, self.ruleset.seats)
        self._step_limit = settings.step_limit
        self._steps_taken = self._forced_choices = 0

    # Cython allows no `def` of this name in a class.
    __init_subclass__ = classmethod(_refuse_subclass)  # type: ignore[var-annotated]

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
            if not self._void:
                self._play(self._take(self._answer) if self._steps_taken else self._begin())
                if self._result is None:
                    return
        except (Exception, SystemExit) as error:
            self._void = describe_error(error)
        if self._void and self.ruleset.rules:
            self._void += f"; check the house rules in force ({', '.join(self.ruleset.rules)})"
        self._over = True
        self._choosers.clear()  # They may refer to the match, which would then be slow to free.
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
        encoded = encode_replay(
            self.table.deal, self.steps, self._result, self.faults, self._stopped_at, self._void
        )
        return encoded if self._notes is None else encoded + encode_notes(self._notes.by_step)

    def replay(self, names: Sequence[str]) -> Replay:
        """Return the finished match as a Replay, given the name of each seat's bot."""
        return Replay.decode(self.encode(), self.number, self.ruleset, names)

    def _begin(self) -> Wait:
        for seat, player in enumerate(self._players):
            if player is None:
                detail = "suspended for earlier faults"
                self._faults[seat] = Fault(seat, 0, Cause.SUSPENSION, detail)
            self._choosers.append(choose_at_random if player is None else player.sit(self, seat))
        game = self.observations.game = self.ruleset.new_game()
        return game.start()

    def _play(self, wait: Wait) -> None:
        """Run the game until it has a result, or a player returns `LATER`."""
        while True:
            if isinstance(wait, Roll):
                if self._steps_taken == self._step_limit:
                    break
                wait = self._roll(wait)
            elif type(wait) is Choice:
                choice = wait
                legal = tuple(choice.legal)
                if len(legal) < 2:
                    wait = self._take_forced(choice)
                    continue
                if self._steps_taken == self._step_limit:
                    break
                answer = self._ask(choice, legal)
                if answer is LATER:
                    return
                wait = self._take(answer)
            else:
                self._result = final_result(wait, self.ruleset, self._faults)
                return
        self._stopped_at = self._step_limit
        so_far = result_so_far(self.observations.game)
        self._result = final_result(so_far, self.ruleset, self._faults)

    def _roll(self, roll: Roll) -> Wait:
        self._steps_taken += 1
        if type(roll) is Roll:  # This is usual, and quicker than `outcome` when compiled.
            faces = self._dice.roll(roll.seat, roll.dice, roll.sides)
        else:
            faces = self._dice.outcome(roll)
        self._steps.append(2 * roll.seat)
        self._steps.append(len(faces))
        self._steps.extend(faces)
        return roll.then(faces)

    def _take_forced(self, choice: Choice) -> Wait:
        self._forced_choices += 1
        if self._forced_choices > MAX_FORCED:
            raise GameError("the game makes forced choices without end")
        return choice.then(catalogue_action(self.ruleset, only_action(choice)))

    def _ask(self, choice: Choice, legal: tuple[Action, ...]) -> object:
        """Put a choice to its seat's player, and return its answer or `LATER`."""
        self._steps_taken += 1
        seat = self._seat = choice.seat
        self._legal, self._act = legal, choice.then
        self._turn = Turn(self.observations, len(self._steps), seat, legal, self._dice.seed(seat))
        try:
            return self._choosers[seat](self._turn)
        except GameError:
            raise
        except (Exception, SystemExit) as error:
            return Failure(Cause.CRASH, describe_error(error))

    def _is_legal(self, answer: object) -> bool:
        if not isinstance(answer, str):
            return False
        for action in self._legal:
            if action is answer:  # This is usual, and far quicker to test than equality.
                return True
        return answer in self._legal

    def _take(self, answer: Any) -> Wait:
        """Play the latest turn's answer. If it is not legal, a random stand-in takes the seat."""
        seat = self._seat
        if self._turn._note is not None:
            self._notes = self._notes or Notes()
            self._notes.add(seat, self._steps_taken, self._turn._note)
        if not self._is_legal(answer):
            self._faults[seat] = fault_for(self._turn, self._steps_taken, answer)
            self._choosers[seat] = choose_at_random
            answer = choose_at_random(self._turn)
        try:
            id = self._ids[answer]
        except KeyError:
            id = self._ids[catalogue_action(self.ruleset, answer)]
        self._steps.append(2 * seat + 1)
        self._steps.append(id)
        self._steps.append(len(self._legal))
        self._decisions += 1
        return self._act(self._actions[id])
