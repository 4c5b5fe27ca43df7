"""Draw: a game's request for cards, which is a Roll whose outcomes cannot repeat."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeAlias

from croupier.errors import GameError
from croupier.rules.waits import Faces, Roll, Wait

MAX_CARDS = 255

Hand: TypeAlias = tuple[str, ...]


class Draw(Roll):
    """A game's request for cards: `seat` draws `count` at random, and the host calls `then(cards)`.

        DECK = [rank + suit for suit in "cdsh" for rank in "23456789TJQKA"]
        return Draw(seat, 13, self.dealt, DECK, pile=self.pile, seen_by=[seat])

    `deck` names every card of the game, always in the same order. `pile` names the cards to draw
    from, in any order, and defaults to the whole deck. Either may hold up to 255 cards, and a name
    may repeat. The host does not change the pile, so take the cards out of it yourself.

    `then` gets a tuple of names in the order of the deck. It, `seen_by` and `tag` follow the same
    rules as for a Roll.

    Replays and histories record a draw as a roll, whose faces are the cards' places in `deck`,
    counting from 1. A Draw is accordingly a Roll whose `dice` is the count, whose `sides` are the
    faces in the pile, and whose own `then` takes faces.

    >>> draw = Draw(0, 2, print, ["jack", "queen", "king"], pile=["king", "jack"])
    >>> draw.sides
    (1, 3)
    >>> draw.then((3, 1))
    ('jack', 'king')
    """

    sides: Faces
    __signature__ = None  # type: ignore[assignment]  # `help` then reads that of `__init__`.

    def __init__(
        self,
        seat: int,
        count: int,
        then: Callable[[Hand], Wait],
        deck: Sequence[str],
        pile: Iterable[str] | None = None,
        seen_by: Collection[int] | None = None,
        tag: Hashable = None,
    ) -> None:
        self.deck, self.receive = tuple(deck), then
        sides = faces_in(self.deck, self.deck if pile is None else pile)[::-1]
        if not 1 <= count <= len(sides) <= MAX_CARDS:
            raise GameError(
                f"cannot draw {count} of {len(sides)} cards; a pile may hold up to {MAX_CARDS}"
            )
        super().__init__(seat, count, partial(_deliver, self.deck, then), sides, seen_by, tag)

    def __reduce__(self) -> tuple[Any, ...]:
        pile = cards_in(self.deck, self.sides)
        return Draw, (self.seat, self.dice, self.receive, self.deck, pile, self.seen_by, self.tag)


def cards_in(deck: Hand, faces: Iterable[int]) -> Hand:
    """Name the cards that faces stand for, in the order of the deck."""
    return tuple([deck[face - 1] for face in sorted(faces)])


def faces_in(deck: Hand, cards: Iterable[str]) -> Faces:
    """Return the faces that stand for cards, from high to low."""
    face_of = _faces_by_name(deck)
    try:
        return tuple(sorted([face_of[card] for card in cards], reverse=True))
    except KeyError as error:
        raise GameError(f"the card {error} is not in the deck") from None


@lru_cache(maxsize=64)
def _faces_by_name(deck: Hand) -> dict[str, int]:
    if len(deck) > MAX_CARDS or not all(isinstance(card, str) for card in deck):
        raise GameError(f"a deck must be a list of up to {MAX_CARDS} names")
    return {card: deck.index(card) + 1 for card in deck}


def _deliver(deck: Hand, receive: Callable[[Hand], Wait], faces: Faces) -> Wait:
    return receive(cards_in(deck, faces))
