"""Poker hands of five dice, and the dice that a player keeps, for Confidence and Horses."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from itertools import combinations, combinations_with_replacement

from croupier import Action, Button, Faces, odds
from croupier_dice.words import in_digits, in_words, plural_of, so_many, spaced

_FACES = (6, 5, 4, 3, 2, 1)


class Category(IntEnum):
    """The kinds of hand, from low to high."""

    HIGH_DIE = 0
    PAIR = 1
    TWO_PAIRS = 2
    THREE_OF_A_KIND = 3
    STRAIGHT = 4
    FULL_HOUSE = 5
    FOUR_OF_A_KIND = 6
    FIVE_OF_A_KIND = 7

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


BY_GROUPS: dict[tuple[int, ...], Category] = {
    (): Category.HIGH_DIE,
    (2,): Category.PAIR,
    (2, 2): Category.TWO_PAIRS,
    (3,): Category.THREE_OF_A_KIND,
    (3, 2): Category.FULL_HOUSE,
    (4,): Category.FOUR_OF_A_KIND,
    (5,): Category.FIVE_OF_A_KIND,
}
"""Each category but the straight, by the sizes of its groups of equal dice."""


def hand_of(dice: Faces) -> Faces:
    """Put dice in the order in which hands compare: larger groups first, then higher faces."""
    return tuple(sorted(dice, key=lambda face: (dice.count(face), face), reverse=True))


@cache
def category_of(dice: Faces) -> Category:
    """Return the category of hand that the dice make. There may be fewer than five."""
    groups = sorted((size for size in map(dice.count, _FACES) if size > 1), reverse=True)
    if not groups and len(dice) == 5 and max(dice) - min(dice) == 4:
        return Category.STRAIGHT
    return BY_GROUPS[tuple(groups)]


def hand_in_words(dice: Faces) -> str:
    """Name a hand as a player would, such as `a pair of fours, with 6 2 1`."""
    hand = hand_of(dice)
    groups = [face for face in dict.fromkeys(hand) if hand.count(face) > 1]
    match category_of(hand):
        case Category.HIGH_DIE:
            return f"{in_words(hand[0])} high, with {spaced(hand[1:])}"
        case Category.STRAIGHT:
            return f"a straight to {in_words(hand[0])}"
        case Category.FULL_HOUSE:
            return f"a full house, {plural_of(groups[0])} over {plural_of(groups[1])}"
        case Category.PAIR:
            name = f"a pair of {plural_of(groups[0])}"
        case Category.TWO_PAIRS:
            name = f"two pairs, {plural_of(groups[0])} and {plural_of(groups[1])}"
        case _:
            name = so_many(hand.count(groups[0]), groups[0])
    others = spaced(face for face in hand if face not in groups)
    return f"{name}, with {others}" if others else name


@cache
def all_hands() -> tuple[Faces, ...]:
    """List the 252 hands from low to high."""
    hands = map(hand_of, combinations_with_replacement(_FACES, 5))
    return tuple(sorted(hands, key=lambda hand: (category_of(hand), hand)))


@cache
def rank_of(dice: Faces) -> int:
    """Return the index of five dice in `all_hands()`. The dice may be in any order."""
    return all_hands().index(hand_of(dice))


@cache
def all_keeps() -> dict[Faces, Action]:
    """Map each set of one to four dice, from high to low, to the action that keeps it."""
    sets = (kept for size in range(1, 5) for kept in combinations_with_replacement(_FACES, size))
    return {kept: Action("keep", *kept) for kept in sets}


@cache
def keeps_from(dice: Faces) -> tuple[Action, ...]:
    """List the ways to keep one to four of five dice."""
    ordered = sorted(dice, reverse=True)
    sets = dict.fromkeys(kept for size in range(1, 5) for kept in combinations(ordered, size))
    return tuple(all_keeps()[kept] for kept in sets)


def read_keep(typed: str) -> str | None:
    """Return the label for typed text such as `keep 2 6 6`, or None if it is not a `keep`.

    The word may be shortened, and the faces may be in any order.

    >>> read_keep("k 266")
    'keep 6 6 2'
    """
    kind, _, rest = in_digits(typed).partition(" ")
    faces = sorted(rest.replace(" ", ""), reverse=True)
    is_keep = kind and "keep".startswith(kind) and faces and set(faces) <= set("123456")
    return " ".join(["keep", *faces]) if is_keep else None


def keep_buttons(legal: Iterable[Action]) -> Iterator[Button]:
    """Yield a button for each legal `keep`, in tabs by the number of dice that it keeps."""
    for action in legal:
        if action.kind == "keep":
            yield Button("Keep", action, faces=action.args, under=[f"Keep {len(action.args)}"])


def joined(*sets: Iterable[int]) -> Faces:
    """Merge sets of dice into one, from high to low."""
    return tuple(sorted([face for dice in sets for face in dice], reverse=True))


@cache
def odds_keeping(kept: Faces) -> dict[Faces, float]:
    """Return the probability of each set of five dice, after rolling those that are not kept."""
    return {joined(kept, roll): chance for roll, chance in odds(5 - len(kept)).items()}
