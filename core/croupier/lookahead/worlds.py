"""Worlds: guesses at the steps that are hidden from a seat, tested against what it knows."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, NamedTuple, TypeAlias

from google.protobuf.message import Message

from croupier.engine.position import is_outcome
from croupier.engine.state import State
from croupier.engine.steps import Step
from croupier.lookahead.deals import Deals
from croupier.rules import views
from croupier.rules.action import Action
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll

Guesses: TypeAlias = dict[int, Faces | str]
"""The faces or the action of hidden steps, by their index in the history."""


class Knowledge(NamedTuple):
    """All that a seat knows at one moment. Worlds are built from this alone, so cannot leak."""

    ruleset: Ruleset
    seat: int
    history: Sequence[Step]
    legal: tuple[Action, ...]
    """Empty unless the seat has to choose now."""
    view: Any
    extras: Mapping[str, Any]

    @classmethod
    def of(cls, state: State, seat: int) -> "Knowledge":
        """Return what a seat knows of a state."""
        wait, extras = state.waiting, views.normalised(state.game.extras(seat))
        legal = tuple(wait.legal) if isinstance(wait, Choice) and wait.seat == seat else ()
        return cls(state.ruleset, seat, state.history(seat), legal, state.view(seat), extras)

    def comparable(self) -> tuple[object, ...]:
        """Return the fields in a form that is the same whether a view was built or decoded."""
        view = views.for_json(self.view) if isinstance(self.view, Message) else self.view
        return list(self.history), self.legal, view, self.extras


class World(NamedTuple):
    """The outcome of replaying a history with guesses."""

    guesses: Guesses
    state: State | None
    """The state at the end of the history, or None if it disagrees with what the seat knows."""
    reached: int
    """The index of the first step that could not be taken, or else the length of the history."""
    offered: Sequence[Action] = ()
    """The actions that were legal in place of that step."""


class WorldBuilder:
    """Replays one seat's history with different guesses."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._comparable = knowledge.comparable()
        self._history = history = knowledge.history
        self.hidden = [at for at, step in enumerate(history) if not (step.faces or step.action)]
        """The indices of the hidden steps."""
        self.deals = Deals(history)
        # Successive worlds often begin alike, so the last state before they differed is kept.
        self._checkpoints: list[tuple[int, Guesses, State]] = [(0, {}, State(knowledge.ruleset))]

    def build(self, guesses: Guesses, rng: Random, first_change: int = 0) -> World:
        """Replay the history, and draw each hidden step that has no possible guess at random.

        `first_change` is the index from which the next guesses are likely to differ from these.
        """
        start, state = self._checkpoint_for(guesses)
        first_hidden = min(self.hidden, default=len(self._history))
        guesses, keep_at = dict(guesses), max(first_change, first_hidden)
        for at in range(start, len(self._history)):
            if at == keep_at > start:
                self._keep_checkpoint(at, guesses, state)
            forced, wait = state.unapplied_forced_choice(), state.waiting
            try:
                state.apply(self._history[at] if forced else self._filled(at, wait, guesses, rng))
            except Exception:  # The real match did not fail here, so this world is not the one.
                legal = wait.legal if isinstance(wait, Choice) else ()
                return World(
                    guesses, None, at, [forced.action] if forced and forced.action else legal
                )
        agrees = Knowledge.of(state, self._knowledge.seat).comparable() == self._comparable
        return World(guesses, state if agrees else None, len(self._history))

    def _filled(self, at: int, wait: Any, guesses: Guesses, rng: Random) -> Step:
        """Return a step of the history, with a guess in place of what is hidden."""
        step, guess = self._history[at], guesses.get(at)
        if isinstance(wait, Roll):
            self.deals.note_pile(at, wait)
        if step.faces or step.action:
            return step
        if isinstance(wait, Choice):
            legal = wait.legal
            guesses[at] = action = (
                legal[legal.index(guess)] if guess in legal else rng.choice(legal)
            )
            return Step(step.seat, action=action)
        if not (isinstance(guess, tuple) and is_outcome(wait, guess)):
            guesses[at] = guess = self.deals.random_faces(at, wait, rng)
        return Step(step.seat, step.dice, step.sides, guess)

    def _checkpoint_for(self, guesses: Guesses) -> tuple[int, State]:
        start, _, state = next(
            each for each in reversed(self._checkpoints) if each[1].items() <= guesses.items()
        )
        return start, state.copy()

    def _keep_checkpoint(self, at: int, guesses: Guesses, state: State) -> None:
        """Keep a state in place of any other, or for good if no guess has gone into it."""
        earlier = {index: guess for index, guess in guesses.items() if index < at}
        self._checkpoints[1 if earlier else 0 :] = [(at, earlier, state.copy())]
