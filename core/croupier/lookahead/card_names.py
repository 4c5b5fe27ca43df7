"""Finding out which card each word of an action stands for, such as the `Qs` of `play Qs`."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import TypeAlias

from croupier.engine.position import random_match
from croupier.rules.action import Action
from croupier.rules.draw import Draw, faces_in
from croupier.rules.ruleset import Ruleset
from croupier.rules.waits import Roll

Word: TypeAlias = int | str

_SURVEY_MATCHES, _SURVEY_STEPS = 50, 400
_FEWEST_USES, _LEAST_SHARE = 5, 0.65


def words_of(action: Action) -> tuple[Word, ...]:
    """List the parts of an action that may name a card: each argument, and the whole label."""
    return (*action.args, str(action))


@lru_cache(maxsize=16)
def card_names(ruleset: Ruleset) -> Mapping[Word, int]:
    """Return the face of the card that each word stands for, as far as random matches show it.

    A Draw names its cards. Otherwise a word stands for a card if the seats that use the word have
    mostly been dealt that card. The names only guide a search, so a wrong one costs only time.
    """
    uses: Counter[Word] = Counter()
    dealt_with: defaultdict[Word, Counter[int]] = defaultdict(Counter)
    rng, decks = Random(0), dict[Word, int]()
    for _ in range(_SURVEY_MATCHES):
        hands: defaultdict[int, set[int]] = defaultdict(set)
        with suppress(Exception):  # A game that fails at random play can still be sampled.
            for wait, step in random_match(ruleset, rng, _SURVEY_STEPS):
                if isinstance(step, Action):
                    for word in words_of(step):
                        uses[word] += 1
                        dealt_with[word].update(hands[wait.seat])
                elif isinstance(wait, Roll) and not isinstance(wait.sides, int):
                    hands[wait.seat].update(step)
                if isinstance(wait, Draw) and wait.deck[0] not in decks:
                    decks |= {card: faces_in(wait.deck, [card])[0] for card in wait.deck}
        if not decks.keys().isdisjoint(uses):
            return decks
    return {
        word: face
        for word, faces in dealt_with.items()
        for face, times in faces.most_common(1)
        if uses[word] >= _FEWEST_USES and times >= _LEAST_SHARE * uses[word]
    }
