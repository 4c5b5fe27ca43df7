"""Sampling states that agree with all that one seat knows.

The first try draws every hidden step afresh. That is rejection sampling, which is exact, and it
always succeeds if no later step depends on a hidden one. Otherwise, hill climbing mends the guesses
until the whole history can be replayed. Metropolis steps then move among the worlds that agree.
"""

from random import Random

from croupier.engine.state import State
from croupier.errors import InputError
from croupier.lookahead.cards import UnseenCards
from croupier.lookahead.worlds import Guesses, Knowledge, World, WorldBuilder
from croupier.rules.ruleset import Ruleset

# These limits are counts and not times, so that a seed gives the same worlds on any machine.
GAME_GUESSES = 100
_MOST_MENDS = 5000
_MENDS_WITHOUT_PROGRESS = 150
_METROPOLIS_STEPS = 6


def require_history(ruleset: Ruleset) -> None:
    """Raise InputError if a ruleset does not tell seats of its steps, so cannot be sampled."""
    if not ruleset.new_game().shows_history:
        raise InputError(
            f"{ruleset} keeps even the number of its steps secret, so no State can be built from"
            " what a seat knows"
        )


class Sampler:
    """Draws any number of states for one seat at one moment."""

    def __init__(self, knowledge: Knowledge) -> None:
        require_history(knowledge.ruleset)
        self._knowledge = knowledge
        self._builder = WorldBuilder(knowledge)
        self._hidden = self._builder.hidden
        self._latest: World | None = None
        self._cards: dict[int, UnseenCards] = {}

    def sample(self, rng: Random) -> State:
        """Return a new State. Raise InputError if the search finds none."""
        if self._hidden or not self._latest:
            world = self.guessed_by_game(rng) or self._builder.build({}, rng)
            if world.state and self._hidden:
                return world.state
            self._latest = self._mixed(self._latest or self._mended(world, rng), rng)
        assert self._latest.state is not None
        return self._latest.state.copy()

    def guessed_by_game(self, rng: Random) -> World | None:
        """Return the first of the game's own guesses that agrees, or else its last one.

        Return None if the game makes no guesses.
        """
        ruleset, seat, history, *_ = self._knowledge
        world = None
        for _ in range(GAME_GUESSES if self._hidden else 0):
            if (guessed := ruleset.new_game().guess_hidden_steps(seat, list(history), rng)) is None:
                break
            guesses: Guesses = {
                at: each if isinstance(each, str) else tuple(sorted(each, reverse=True))
                for at, each in zip(self._hidden, guessed, strict=False)
            }
            world = self._builder.build(guesses, rng)
            if world.state and world.guesses == guesses:
                break
            world = world._replace(state=None)
        return world

    def _mended(self, world: World, rng: Random) -> World:
        """Change a world's guesses until it agrees, and keep each change that gets no less far."""
        stuck_for = 0
        for _ in range(_MOST_MENDS if self._hidden else 0):
            if world.state:
                break
            deals = self._deals_before(world.reached)
            if deals and stuck_for == _MENDS_WITHOUT_PROGRESS:
                world, stuck_for = self._builder.build({}, rng), 0
                continue
            if deals and rng.random() < 0.9:
                cards = deals[_from_the_end(len(deals), rng)]
                is_new = len(world.guesses) < len(self._hidden) or not stuck_for
                gathers = is_new and rng.random() < 0.3
                guesses = (
                    cards.gathered(world.guesses, rng) if gathers else cards.mended(world, rng)
                )
                changed = self._builder.build(guesses, rng, cards.steps[0])
            else:
                changed = self._redrawn(world, rng)
            stuck_for = 0 if changed.reached > world.reached else stuck_for + 1
            if changed.reached >= world.reached:
                world = changed
        if not world.state:
            raise InputError(
                f"no state of {self._knowledge.ruleset} was found that agrees with what the seat"
                " knows; the game may need a `guess_hidden_steps` method"
            )
        return world

    def _mixed(self, world: World, rng: Random) -> World:
        """Propose random changes to a world that agrees, and accept those that agree too."""
        deals = self._deals_before(world.reached)
        for _ in range(_METROPOLIS_STEPS if self._hidden else 0):
            if deals and rng.random() < 0.8:
                cards = deals[_from_the_end(len(deals), rng)]
                guesses = cards.shuffled(world.guesses, rng)
                changed = self._builder.build(guesses, rng, cards.steps[0])
            else:
                changed = self._redrawn(world, rng)
            if changed.state:
                world = changed
        return world

    def _redrawn(self, world: World, rng: Random) -> World:
        """Draw one hidden step again, or all from that one on. It is usually the latest."""
        reached = [at for at in self._hidden if at <= world.reached] or self._hidden
        first = reached[_from_the_end(len(reached), rng)]
        last = rng.choice([first, self._hidden[-1]])
        kept = {at: guess for at, guess in world.guesses.items() if not first <= at <= last}
        return self._builder.build(kept, rng, first)

    def _deals_before(self, end: int) -> list[UnseenCards]:
        for deal in self._builder.deals.of_cards():
            if deal.steps[0] not in self._cards:
                self._cards[deal.steps[0]] = UnseenCards(self._knowledge, deal)
        return [cards for cards in self._cards.values() if cards.steps and cards.steps[0] <= end]


def _from_the_end(count: int, rng: Random) -> int:
    """Pick an index below `count`: usually the last, and otherwise any."""
    return count - 1 if rng.random() < 0.6 else rng.randrange(count)
