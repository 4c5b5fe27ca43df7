"""Formatting dice and scores for people, and parsing the numbers that they type."""

import re
from collections.abc import Iterable, Sequence

_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
)
_WORDS = dict(enumerate(_NUMBERS.split(), 1))
_DIGITS = {word: str(number) for number, word in _WORDS.items()}
_DIGITS |= {f"{word}s": f"{digits}s" for word, digits in _DIGITS.items()}
_DIGITS |= {"sixes": "6s", "ace": "1", "aces": "1s"}


def in_words(number: int) -> str:
    """Write a number from 1 to 20 as a word, and any other in digits."""
    return _WORDS.get(number, str(number))


def plural_of(face: int) -> str:
    """Name the dice that show a face, as in `fours`."""
    return "sixes" if face == 6 else f"{in_words(face)}s"


def so_many(count: int, face: int) -> str:
    """Write a number of equal dice, as in `three fours` or `one six`."""
    return f"{in_words(count)} {in_words(face) if count == 1 else plural_of(face)}"


def spaced(items: Iterable[object]) -> str:
    """Join items, such as dice, with spaces."""
    return " ".join(map(str, items))


def by_name(names: Sequence[str], values: Iterable[object]) -> str:
    """Write each seat's name and value, as in `ada 12, lin 7`."""
    return ", ".join(f"{name} {value}" for name, value in zip(names, values, strict=True))


def in_digits(typed: str) -> str:
    """Drop the punctuation, and write numbers as digits: `three 4's!` becomes `3 4s`."""
    words = re.findall(r"\w+", re.sub(r"['\u2019]", "", typed))
    return " ".join(_DIGITS.get(word, word) for word in words)
