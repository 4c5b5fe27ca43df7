"""Fast, unchecked stepping and copying of a game, for search and analysis."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, Self

from croupier.engine.copying import copy_game, copy_wait, memo_without_audience
from croupier.errors import GameError
from croupier.rules.action import Action
from croupier.rules.draw import Draw
from croupier.rules.game import Game
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Choice, Faces, Roll, Wait, faces_of

MAX_FORCED = 100_000
DEFAULT_STEP_LIMIT = 10_000


class Position(NamedTuple):
    """A game in progress, with its ruleset and the Roll, Choice or Result that it is at.

    It is a lightweight alternative to State. It does not validate steps and keeps no history or
    narration, so it is cheap to copy and to play on.
    """

    ruleset: Ruleset
    game: Game
    waiting: Wait

    @classmethod
    def start(cls, ruleset: Ruleset) -> Self:
        """Return the position at the start of a match, after any forced choices."""
        game = ruleset.new_game()
        return cls(ruleset, game, skip_forced_choices(ruleset, game.start()))

    def after(self, step: Faces | str) -> "Position":
        """Take a step and any forced choices after it. This changes the game: `copy` to keep it."""
        ruleset, game, wait = self
        return Position(
            ruleset, game, skip_forced_choices(ruleset, apply_step(ruleset, wait, step))
        )

    def copy(self) -> "Position":
        """Return an independent copy of the position. The copied game has no audience."""
        memo = memo_without_audience(self.game)
        game = copy_game(self.game, memo)
        return Position(self.ruleset, game, copy_wait(self.waiting, memo))


def apply_step(ruleset: Ruleset, wait: Any, step: Faces | str) -> Wait:
    """Call `wait.then` with a roll's faces or a choice's action, and return the next wait."""
    then: Wait = wait.then(catalogue_action(ruleset, step) if isinstance(step, str) else step)
    return then


def random_step(wait: Roll | Choice, rng: Random) -> Faces | Action:
    """Return a random outcome of a Roll, or a uniformly random legal action of a Choice."""
    if isinstance(wait, Choice):
        return wait.legal[int(rng.random() * len(wait.legal))]
    return random_faces(wait, rng)


def random_match(
    ruleset: Ruleset, rng: Random, most_steps: int
) -> Iterator[tuple[Roll | Choice, Faces | Action]]:
    """Play a new match at random, and yield each wait with its step, forced choices included."""
    wait = ruleset.new_game().start()
    for _ in range(most_steps):
        if not isinstance(wait, Roll | Choice):
            return
        yield wait, (step := random_step(wait, rng))
        wait = apply_step(ruleset, wait, step)


def random_by_kind(legal: Sequence[Action], rng: Random) -> Action:
    """Pick a kind and then an action, so that dozens of bids do not swamp a lone `challenge`."""
    kind = rng.choice(sorted({action.kind for action in legal}))
    return rng.choice([action for action in legal if action.kind == kind])


def random_faces(roll: Roll, rng: Random) -> Faces:
    """Return a random outcome of a Roll or a Draw."""
    pick = rng.sample if isinstance(roll, Draw) else rng.choices
    return tuple(sorted(pick(faces_of(roll.sides), k=roll.dice), reverse=True))


def is_outcome(roll: Roll, faces: Faces) -> bool:
    """Tell whether a Roll or a Draw can give these faces."""
    if isinstance(roll, Draw):
        return len(faces) == roll.dice and Counter(faces) <= Counter(roll.sides)
    return len(faces) == roll.dice and set(faces).issubset(faces_of(roll.sides))


def only_action(choice: Choice) -> Action:
    """Return the action of a forced choice. Raise GameError if no action is legal."""
    if not choice.legal:
        raise GameError(f"seat {choice.seat} must choose, and has no legal action")
    return choice.legal[0]


def catalogue_action(ruleset: Ruleset, label: str) -> Action:
    """Return the Action for a legal label. Raise GameError if the catalogue lacks it."""
    if label not in ruleset.ids:
        raise GameError(f"`{label}` is legal, but the game's `actions` does not list it")
    return ruleset.actions[ruleset.ids[label]]


def skip_forced_choices(
    ruleset: Ruleset, wait: Wait, on_forced: Callable[[Choice, Action], None] | None = None
) -> Wait:
    """Take each choice that has only one legal action, and return the next wait of another kind.

    `on_forced` is called before each such action is taken.
    """
    for _ in range(MAX_FORCED):
        if not isinstance(wait, Choice) or len(wait.legal) > 1:
            return wait
        action = catalogue_action(ruleset, only_action(wait))
        if on_forced is not None:
            on_forced(wait, action)
        wait = wait.then(action)
    raise GameError("the game makes forced choices without end")
