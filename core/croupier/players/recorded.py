"""The player that repeats the choices of a recorded match."""

from collections.abc import Sequence

from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn


class RecordedPlayer:
    """Answers for every seat of one match, and pauses the match where the recording ends."""

    def __init__(self, recording: Sequence[int]) -> None:
        """`recording` holds packed steps, as `Replay.steps` in game.proto describes them."""
        self.turns: list[Turn] = []
        """The turns that it has been given, in order."""
        self._recording = recording

    def sit(self, match: Match, seat: int) -> Chooser:
        self._steps, self._actions = match.steps, match.ruleset.actions
        return self._choose

    def leave(self, match: Match, seat: int) -> None:
        pass

    def _choose(self, turn: Turn) -> object:
        self.turns.append(turn)
        # The steps so far are a prefix of the recording. A choice's second number is its action.
        index = len(self._steps) + 1
        return self._actions[self._recording[index]] if index < len(self._recording) else LATER
