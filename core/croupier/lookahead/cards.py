"""Changing a world by exchanging the cards that a seat has not seen.

An exchange applies to hidden actions too. So if a rival passed one of the two cards in secret, it
now passes the other, and each card ends up exactly where the other one was.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import islice, permutations
from random import Random

from croupier.lookahead.card_names import Word, card_names, words_of
from croupier.lookahead.deals import Deal
from croupier.lookahead.worlds import Guesses, Knowledge, World
from croupier.rules.action import Action

_MOST_ORDERS = 720


class UnseenCards:
    """The cards of one deal that are in hidden steps, or still in the pile."""

    def __init__(self, knowledge: Knowledge, deal: Deal) -> None:
        self._ruleset = knowledge.ruleset
        self._history = knowledge.history
        self._deal = deal
        self.steps = [at for at in deal.steps if not self._history[at].faces]
        self._cards = sorted(Counter(deal.pile) - deal.seen)

    def shuffled(self, guesses: Guesses, rng: Random) -> Guesses:
        """Shuffle a random number of the cards that no action has named. This is symmetric."""
        free = [card for card in self._cards if card not in self._first_named]
        count = rng.choice([len(free), len(free) // 2, 4, 3, 2, 2])
        moved = rng.sample(free, min(count, len(free)))
        return self._exchanged(
            guesses, dict(zip(moved, [*moved[1:], *moved[:1]], strict=True)), rng
        )

    def gathered(self, guesses: Guesses, rng: Random) -> Guesses:
        """Deal each card that a seat has named to that seat, as far as its hand has room."""
        passed_on = set(self._faces(each for each in guesses.values() if isinstance(each, Action)))
        holder = {
            card: self._history[at].seat
            for at, hand in self._hands(guesses).items()
            for card in hand
            if card not in passed_on
        }
        place = {card: card for card in self._cards}  # Whose place each card is going to take.
        for card in rng.sample(self._cards, len(self._cards)):
            seat = self._namer(card)
            if seat is not None and holder.get(place[card]) != seat:
                spare = [
                    other
                    for other in self._cards
                    if holder.get(place[other]) == seat and self._namer(other) != seat
                ]
                if spare:
                    other = rng.choice(spare)
                    place[card], place[other] = place[other], place[card]
        return self._exchanged(guesses, {old: new for new, old in place.items()}, rng)

    def mended(self, world: World, rng: Random) -> Guesses:
        """Exchange cards so as to make the step at which a world failed more likely to be legal.

        The seat may lack the card that it played, so it gets that for one which it was offered. Or
        the rules may have obliged it to play an offered card, so it gives those up for others.
        """
        step = self._history[world.reached] if world.reached < len(self._history) else None
        unplayed = [
            c for c in self._cards if self._first_named.get(c, world.reached) >= world.reached
        ]
        offered = [card for card in dict.fromkeys(self._faces(world.offered)) if card in unplayed]
        others = [card for card in unplayed if card not in offered]
        if not (step and step.action and offered and others):
            pair = rng.sample(unplayed, min(len(unplayed), 2))
            return self._swapped(world.guesses, [(pair[0], pair[-1])] if pair else [], rng)
        # A card that the seat plays later is better kept, or taken, than any other.
        rng.shuffle(offered)
        rng.shuffle(others)
        if rng.random() < 0.8:
            offered.sort(key=lambda card: self._namer(card) == step.seat)
            others.sort(key=lambda card: self._namer(card) not in (step.seat, None))
        wanted = [card for card in self._faces([step.action]) if card in others]
        if wanted and rng.random() < 0.6:
            return self._swapped(world.guesses, zip(wanted, offered, strict=False), rng)
        pairs = islice(zip(offered, others, strict=False), rng.choice([1, len(offered)]))
        return self._swapped(world.guesses, pairs, rng)

    @cached_property
    def _names(self) -> Mapping[Word, int]:
        return card_names(self._ruleset)

    @cached_property
    def _first_named(self) -> dict[int, int]:
        """The index of the first action since the deal that the seat has seen name each card."""
        first: dict[int, int] = {}
        for at in range(self._deal.steps[0], len(self._history)):
            if action := self._history[at].action:
                first = dict.fromkeys(self._faces([action]), at) | first
        return first

    def _hands(self, guesses: Guesses) -> dict[int, list[int]]:
        return {at: list(each) for at in self.steps if isinstance(each := guesses.get(at), tuple)}

    def _namer(self, card: int) -> int | None:
        return self._history[self._first_named[card]].seat if card in self._first_named else None

    def _faces(self, actions: Iterable[Action]) -> list[int]:
        names = self._names
        return [names[word] for action in actions for word in words_of(action) if word in names]

    def _swapped(self, guesses: Guesses, pairs: Iterable[tuple[int, int]], rng: Random) -> Guesses:
        exchange = {old: new for a, b in pairs for old, new in ((a, b), (b, a))}
        return self._exchanged(guesses, exchange, rng)

    def _exchanged(self, guesses: Guesses, exchange: Mapping[int, int], rng: Random) -> Guesses:
        """Put each value of `exchange` in the place of its key. Only one of equal cards moves."""
        hands = self._hands(guesses)
        places = [(hand, index) for hand in hands.values() for index in range(len(hand))]
        undealt = Counter(self._deal.pile) - self._deal.seen
        undealt.subtract(card for hand in hands.values() for card in hand)
        places += [([card], 0) for card in undealt.elements()]
        rng.shuffle(places)
        place_of = {hand[index]: (hand, index) for hand, index in places}
        for old, new in exchange.items():
            if old in place_of:
                hand, index = place_of[old]
                hand[index] = new
        changed: Guesses = {at: tuple(sorted(hand, reverse=True)) for at, hand in hands.items()}
        for at, guess in guesses.items():
            if isinstance(guess, Action) and at > self._deal.steps[0]:
                changed[at] = self._renamed(guess, exchange)
        return guesses | changed

    def _renamed(self, action: Action, exchange: Mapping[int, int]) -> Action:
        """Return the action that names the exchanged cards, or else the same action."""
        names, ids = self._names, self._ruleset.ids
        word_for = {face: word for word, face in reversed(list(names.items()))}
        args = [word_for.get(exchange.get(names.get(arg, 0), 0), arg) for arg in action.args]
        orders = (Action(action.kind, *order) for order in islice(permutations(args), _MOST_ORDERS))
        return next((each for each in orders if each in ids), action)
