"""The player for a person at the keyboard."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TextIO

from croupier.engine.display import prompt_of
from croupier.engine.faults import Cause
from croupier.engine.typed_actions import read_action
from croupier.errors import GameError, InputError, describe_error
from croupier.match.loop import Match
from croupier.match.player import LATER, Chooser
from croupier.match.turn import Turn
from croupier.replays.narration import Narrator
from croupier.rules.action import list_actions
from croupier.text import printable, printable_lines


class TerminalPlayer:
    """Prints what a person's seat has seen, and prompts until they type a legal action."""

    def __init__(self, names: Sequence[str], screen: TextIO) -> None:
        self._names = names
        self._print = partial(print, file=screen, flush=True)
        self._narrators: dict[int, Narrator] = {}

    def sit(self, match: Match, seat: int) -> Chooser:
        self._narrators[seat] = Narrator(self._names, seat)
        return partial(self._ask, match)

    def leave(self, match: Match, seat: int) -> None:
        if not match.void and seat == max(self._narrators):
            with suppress(GameError):  # Verifying the match will report the game's error.
                self._print_narration(match, seat)

    def _print_narration(self, match: Match, seat: int) -> None:
        events = match.observations.state_at(len(match.steps)).events
        for line in self._narrators[seat].new_lines(events, match.faults.values()):
            self._print(line)

    def _prompt(self, match: Match, seat: int) -> str:
        try:
            return prompt_of(match.observations.game, seat, self._names)
        except Exception as error:
            raise GameError(describe_error(error)) from error

    def _ask(self, match: Match, turn: Turn) -> object:
        self._print_narration(match, turn.seat)
        self._print(
            printable_lines(match.observations.text_at(turn.seat, len(match.steps), self._names))
        )
        if asked := self._prompt(match, turn.seat):
            self._print(printable(asked))
        prompt = printable(f"{self._names[turn.seat]} [{list_actions(turn.legal)}]> ")
        while True:
            try:
                self._print(prompt, end="")
                typed = input()
            except EOFError:
                self._print()
                match.fail(Cause.DISCONNECTION, "the input ended")
                return LATER
            if typed.strip() == "?":
                self._print(printable(", ".join(turn.legal)))
                continue
            try:
                return read_action(
                    typed, turn.legal, match.observations.state_at(len(match.steps)).game
                )
            except InputError as error:
                self._print(f"{error} Type ? for a list, or Ctrl-C to stop.")
