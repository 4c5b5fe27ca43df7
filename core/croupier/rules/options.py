"""A game's or house rule's settings."""

import json
import math
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from croupier.errors import InputError

T = TypeVar("T")

_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a table",
}


@dataclass(frozen=True)
class Option:
    """One setting, whose type is that of its default."""

    default: Any
    help: str
    minimum: float | None = None
    maximum: float | None = None

    def parse(self, name: str, given: object) -> Any:
        """Return the value that a user meant by `given`."""
        value = convert_like(f"option `{name}`", given, like=self.default)
        if self.minimum is not None and value < self.minimum:
            raise InputError(f"option `{name}` must be at least {self.minimum:,}, not {value}")
        if self.maximum is not None and value > self.maximum:
            raise InputError(f"option `{name}` must be at most {self.maximum:,}, not {value}")
        return value


def option(
    default: T, help: str, *, minimum: float | None = None, maximum: float | None = None
) -> T:
    """Declare an option as a class attribute: `goal = option(100, "Points to win.", minimum=1)`.

    In a match the attribute holds the value that the user chose. The default may be a bool, int,
    float, str, list or dict, and sets the type. A house rule may give it a new default.
    """
    if type(default) not in _KINDS:
        raise TypeError(f"an option must be a bool, int, float, str, list or dict, not {default!r}")
    return cast(T, Option(default, help, minimum, maximum))


def parse_literal(text: str) -> Any:
    """Read typed text as JSON if it is, and as itself otherwise."""
    try:
        value = json.loads(text.lower() if text.lower() in ("true", "false") else text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return value


def convert_like(what: str, given: object, like: object) -> Any:
    """Give `given` the type of `like`, if that is a type that users can write."""
    kind = type(like)
    if kind not in _KINDS:
        return given
    value = parse_literal(given.strip()) if isinstance(given, str) and kind is not str else given
    if kind is str and isinstance(value, int | float):
        value = json.dumps(value)
    elif kind is float and type(value) is int and abs(value) < 2**53:
        value = float(value)
    elif kind is int and type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not kind or (isinstance(value, float) and not math.isfinite(value)):
        raise InputError(f"{what} must be {_KINDS[kind]}, not `{given}`")
    return value
