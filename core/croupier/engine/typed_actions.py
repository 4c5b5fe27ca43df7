"""Working out which legal action is meant by the words of a person or a language model."""

import re
from collections.abc import Sequence
from contextlib import suppress

from croupier.errors import GameError, InputError, describe_error
from croupier.rules.action import Action, list_actions
from croupier.rules.game import Game
from croupier.text import printable

MAX_TYPED = 200
_LONGEST_PHRASE, _LONGEST_LINE = 10, 1000
_PUNCTUATION = "\"'`*_.,:;!?()[]{}\u2018\u2019\u201c\u201d"
_MARKUP = re.compile(r"</?\w+>|```")
_DOUBT = re.compile(
    r"(?i)\?|n['\u2019]t\b"
    r"|\b(no|not|nor|never|cannot|instead|rather|without|avoid|too|if|unless)\b"
)


def read_action(typed: str, legal: Sequence[Action], game: Game | None) -> Action:
    """Return the one legal action that a person means, or raise an InputError that says why not."""
    typed = typed.strip()
    if typed in legal:
        return legal[legal.index(typed)]
    if (label := _shorthand(typed, game)) is None:
        meant = matching_actions(typed, legal)
    elif not (meant := [action for action in legal if action == label]):
        raise InputError(printable(f"That means `{label}`, which is not legal now."))
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise InputError(printable(f"That could be {list_actions(meant)}."))
    raise InputError("That is not legal now.")


def matching_actions(typed: str, legal: Sequence[Action]) -> list[Action]:
    """List the actions that typed text may mean. `b 3 4` and `3 4` both match `bid 3 4`."""
    words = typed.casefold().replace(",", " ").split()
    words_of = {action: action.casefold().split() for action in legal}
    if not words:
        return list(legal)
    if exact := [action for action in legal if words_of[action] == words]:
        return exact
    prefixed = [action for action in legal if words_of[action][0].startswith(words[0])]
    same_args = [action for action in prefixed if words_of[action][1:] == words[1:]]
    args_only = [action for action in legal if words_of[action][1:] == words]
    return same_args + args_only or [
        a for a in prefixed if words_of[a][1 : len(words)] == words[1:]
    ]


def find_action(text: str, legal: Sequence[Action], game: Game | None) -> Action | None:
    """Return the legal action that the last line of some prose names, or None if it is unclear."""
    line = _MARKUP.sub(" ", text).strip().rpartition("\n")[2][-_LONGEST_LINE:]
    words = list(filter(None, (word.strip(_PUNCTUATION) for word in line.split())))
    for typed in (line, " ".join(words)):
        with suppress(InputError):
            return read_action(typed, legal, game)
    if _DOUBT.search(line):
        return None
    by_label = {action.casefold(): action for action in legal}
    named, start = set[Action | None](), 0  # None stands for an action that is not legal.
    while start < len(words):
        # The longest phrase that begins here counts, as `keep 6 6` is not `keep 6`.
        for end in range(min(start + _LONGEST_PHRASE, len(words)), start, -1):
            phrase = " ".join(words[start:end]).casefold()
            if (label := phrase if phrase in by_label else _shorthand(phrase, game)) is not None:
                named.add(by_label.get(label.casefold()))
                break
        start = end
    return named.pop() if len(named) == 1 else None


def _shorthand(typed: str, game: Game | None) -> str | None:
    try:
        return game.shorthand(typed.casefold()) if game and len(typed) <= MAX_TYPED else None
    except Exception as error:
        raise GameError(describe_error(error)) from error
