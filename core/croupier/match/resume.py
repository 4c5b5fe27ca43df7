"""Carrying on with an interrupted match, by playing its recorded choices again."""

from functools import partial

from croupier.engine.steps import unpack_steps
from croupier.match.answers import Failure
from croupier.match.loop import Match
from croupier.match.player import Chooser, Player, RecallingPlayer
from croupier.match.table import Progress
from croupier.match.turn import Turn


class ResumingPlayer:
    """Repeats a seat's recorded answers and faults, and then hands the seat to its own player.

    The dice follow from the deal, so they repeat by themselves. If the rules have changed so that
    the match leaves the recording, the seat is handed over from that point.
    """

    def __init__(self, player: Player, progress: Progress) -> None:
        self._player = player
        self._progress = progress

    def sit(self, match: Match, seat: int) -> Chooser:
        return partial(self._choose, match, self._player.sit(match, seat))

    def leave(self, match: Match, seat: int) -> None:
        self._player.leave(match, seat)

    def _choose(self, match: Match, choose: Chooser, turn: Turn) -> object:
        answer = self._recorded_answer(match, turn)
        if answer is None:
            return choose(turn)
        if notes := self._progress.notes:
            turn.note(notes.get(_step_in_hand(match), ""))
        if isinstance(self._player, RecallingPlayer):
            self._player.recall(match, turn)
        return answer

    def _recorded_answer(self, match: Match, turn: Turn) -> str | Failure | None:
        recorded, done, actions = self._progress.steps, len(match.steps), match.ruleset.actions
        # A choice is packed as its seat, its action and the number of legal actions.
        if recorded[: done + 1] != [*match.steps, 2 * turn.seat + 1]:
            return None
        for seat, step, cause, detail in self._progress.faults:
            if seat == turn.seat and step == _step_in_hand(match):
                return Failure(cause, detail)
        action = actions[recorded[done + 1]]
        return action if action in turn.legal else None


def _step_in_hand(match: Match) -> int:
    return len(unpack_steps(match.steps, match.ruleset.actions)) + 1
