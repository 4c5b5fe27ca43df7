"""Describing a match of Confidence in words, and parsing the claims that people type."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

from croupier import Action, Faces
from croupier_dice.confidence.claims import Claim, all_claims
from croupier_dice.confidence.v1.view_pb2 import ConfidenceView
from croupier_dice.hands import BY_GROUPS, Category, all_hands, category_of, hand_in_words, hand_of
from croupier_dice.words import in_digits, spaced

_SENTENCES = {
    "challenge": "challenged the claim",
    "believe": "believed the claim, and looked under the cup",
    "pass": "left the dice as they were",
    "shake": "shook all five dice",
}
_FILLER = re.compile(r"\b(claim|an?|and|with|of|over|to|up)\b")
_GROUPS = re.compile(r"\b(?:2 pairs?|pair|full house|([2-5]) kind|([2-5])(?= [1-6]s))\b")


@cache
def name_of(dice: Faces) -> str:
    """Write a hand as `4 4 6 2 1 (pair)`."""
    return f"{spaced(hand_of(dice))} ({category_of(dice)})"


def describe(view: ConfidenceView, names: Sequence[str]) -> str:
    """Describe a view for a person to read."""
    still_in = ", ".join(name for seat, name in enumerate(names) if seat not in view.out)
    lines = [f"Still in: {still_in}."]
    for claim in view.claims[-1:]:
        lines[0] += f" The claim: {name_of(tuple(claim.hand))}, by {names[claim.seat]}."
    lines.append(f"On the table: {spaced(view.table) or 'nothing'}.")
    if view.cup:
        hand = name_of((*view.table, *view.cup))
        lines[1] += f" Under the cup: {spaced(view.cup)}. Together: {hand}."
    if view.awaiting == "claim":
        lines.append("A claim is five faces, or words such as `pair of 3s` or `three fours`.")
    return "\n".join(lines)


def prompt_for(awaiting: str, last: Claim | None) -> str | None:
    """Say what the player has to decide, given the round's last claim."""
    if last is None:
        return "Claim a hand. It need not be the one that you hold"
    hand = hand_in_words(last.hand)
    return {
        "claim": f"Claim a hand higher than {hand}",
        "answer": f"<seat {last.seat}> claims {hand}. Challenge that, or believe it and look",
        "move": "Pass the dice as they are, or shake some or all. You must then claim more",
    }.get(awaiting)


def sentence_for(action: Action) -> str | None:
    """Say what an action does, or return None if the base game has no such action."""
    if action in all_claims():
        return f"claimed {hand_in_words(action.args)}"
    if action.kind == "keep":
        return f"put {spaced(action.args)} on the table, and shook the rest"
    return _SENTENCES.get(action)


def read_claim(typed: str) -> str | None:
    """Return the label of the lowest claim that fits the typed words, or None if none does.

    >>> read_claim("pair of 3s with a 6")
    'claim 3 3 6 2 1'
    """
    named = _read_hand(in_digits(typed))
    if named is None:
        return None
    category, dice = named
    for hand in all_hands():
        if category_of(hand) == category and Counter(dice) <= Counter(hand):
            return f"claim {spaced(hand)}"
    return None


def _read_hand(said: str) -> tuple[Category, Faces] | None:
    """Parse words into a category and the dice that they name, or None if they are unclear."""
    # In `a pair with a 6`, the 6 is a side die, so the face of the pair itself is not given.
    if re.search(r"(pairs?|kind) with an? ", said):
        return None
    words = " ".join(_FILLER.sub("", said).split())
    groups = [size for match in _GROUPS.finditer(words) for size in _group_sizes(match)]
    rest = re.sub(r"(?<!\d )high straight", "straight 6", _GROUPS.sub("", words))
    rest, straight = re.subn(r"(low )?straight", "", rest)
    rest, high = re.subn(r"high( die)?", "", rest)
    if not re.fullmatch(r"([1-6]s?| )*", rest):
        return None
    faces = map(int, re.findall(r"\d", rest))
    dice = tuple(f for f, size in zip_longest(faces, groups) if f for _ in range(size or 1))
    if len(dice) > 5:
        return None
    if groups:
        category = BY_GROUPS.get(tuple(sorted(groups, reverse=True)))
        return None if category is None or straight else (category, dice)
    if straight or high:
        return Category.STRAIGHT if straight else Category.HIGH_DIE, dice
    # A bare `4 4` could mean a pair or four of a kind, so it needs the word `claim`.
    is_clear = len(dice) == 5 or (said.startswith("claim") and len(set(dice)) < len(dice))
    return (category_of(dice), dice) if is_clear else None


def _group_sizes(match: re.Match[str]) -> tuple[int, ...]:
    """Return the sizes of the groups that a phrase names, such as (3, 2) for `full house`."""
    if size := match[1] or match[2]:
        return (int(size),)
    return {"pair": (2,), "full house": (3, 2)}.get(match[0], (2, 2))
