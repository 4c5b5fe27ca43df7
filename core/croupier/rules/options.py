"""The options of games and house rules, and the parsing of the values that users give."""

import json
import math
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from croupier.errors import InputError

T = TypeVar("T")

_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True)
class Option:
    """The declaration of one option. Its type is the type of its default."""

    default: Any
    help: str
    minimum: float | None = None
    maximum: float | None = None
    formerly: Any = None

    def parse(self, name: str, given: object) -> Any:
        """Convert a user's value to the option's type, and check it against the limits."""
        value = convert_like(f"option `{name}`", given, like=self.default)
        if self.minimum is not None and value < self.minimum:
            raise InputError(f"option `{name}` must be at least {self.minimum:,}, not {value}")
        if self.maximum is not None and value > self.maximum:
            raise InputError(f"option `{name}` must be at most {self.maximum:,}, not {value}")
        return value


def option(
    default: T,
    help: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    formerly: object = None,
) -> T:
    """Declare a setting of a game, a house rule or a format, as a class attribute.

        class Pig(Game):
            goal = option(100, "The points needed to win.", minimum=1)

    In a match, `self.goal` is the value that the user chose, as with `--set goal=50`, or else the
    default. The default may be a bool, int, float, str, list or dict, and it sets the option's
    type. `help` is shown by `croupier games GAME`. `minimum` and `maximum` are inclusive limits for
    a number. A house rule changes the default by plain assignment: `goal = 50`.

    If you add an option to rules that have been played, give `formerly`: the value under which they
    play as they did. A stored league or a transcript that lacks the option then gets that value. It
    need not be one that users could choose, so `math.inf` can mean that there was no limit.
    """
    if type(default) not in _TYPE_NAMES:
        raise TypeError(f"an option must be a bool, int, float, str, list or dict, not {default!r}")
    return cast(T, Option(default, help, minimum, maximum, formerly))


def parse_literal(text: str) -> Any:
    """Parse text that a user typed as JSON. If it is not valid JSON, return it unchanged."""
    try:
        value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return value


def convert_like(what: str, given: object, like: object) -> Any:
    """Convert `given` to the type of `like`, or raise an InputError that names it as `what`.

    If `like` is not of a type that an option can have, `given` is returned unchanged.
    """
    kind = type(like)
    if kind not in _TYPE_NAMES:
        return given
    value = parse_literal(given.strip()) if isinstance(given, str) and kind is not str else given
    if kind is str and isinstance(value, int | float):
        value = json.dumps(value)
    elif kind is float and type(value) is int and abs(value) < 2**53:
        value = float(value)
    elif kind is int and type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not kind or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"{what} must be {_TYPE_NAMES[kind]}, not `{given}`")
    return value
