"""Describes what a bot could see and do at one step of a match."""

import json
from typing import Any, NamedTuple, Self

from croupier.engine.state import State
from croupier.engine.steps import unpack_steps
from croupier.match.loop import Match
from croupier.rules import views
from croupier.rules.action import Action, list_actions
from croupier.rules.waits import Choice

_ACTIONS_SHOWN = 30


class Decision(NamedTuple):
    """The view, extras and legal actions of one turn, as plain values that can be printed."""

    ruleset: str
    match: int
    step: int
    seat: int
    view: dict[str, Any]
    extras: dict[str, Any]
    legal: tuple[Action, ...]

    @classmethod
    def at(cls, match: Match, step: int) -> Self:
        """Replay a match up to just before `step`, which must be a choice, and describe it."""
        state = State.after(
            match.ruleset, unpack_steps(match.steps, match.ruleset.actions)[: step - 1]
        )
        assert isinstance(state.waiting, Choice)
        seat, legal = state.waiting.seat, tuple(state.waiting.legal)
        view = views.for_json(views.checked(state.game.view(seat)))
        extras = views.normalised(state.game.extras(seat))
        return cls(str(match.ruleset), match.number, step, seat, view, extras, legal)

    def lines(self) -> list[str]:
        """Return the decision as lines of text for the terminal."""
        is_short = len(self.legal) <= _ACTIONS_SHOWN
        shown = {"view": self.view} | ({"extras": self.extras} if self.extras else {})
        return [
            f"{self.ruleset}, match {self.match}, step {self.step}, seat {self.seat}",
            *(labelled(name, json.dumps(each, ensure_ascii=False)) for name, each in shown.items()),
            labelled("legal", ", ".join(self.legal) if is_short else list_actions(self.legal)),
        ]


def labelled(label: str, text: str) -> str:
    """Format one line of a report, with the label in a column of fixed width."""
    return f"  {label:<9} {text}"
