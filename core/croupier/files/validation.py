"""Turning a pydantic validation error into one plain sentence for the user."""

from collections.abc import Callable, Collection

from pydantic import ValidationError

from croupier.errors import unknown_name
from croupier.text import printable

Location = tuple[int | str, ...]


def explain_first_error(
    error: ValidationError, keys_at: Callable[[Location], Collection[str]]
) -> tuple[Location, str]:
    """Return the location of the first error, and a message about it.

    `keys_at` lists the keys allowed at a location, for suggesting a correction to an unknown key.
    """
    # A misspelt key also shows up as a missing one, and the misspelling is the better clue.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    where = first["loc"]
    key = next((part for part in reversed(where) if isinstance(part, str)), None)
    if first["type"] == "extra_forbidden":
        return where, str(unknown_name("key", str(key), keys_at(where[:-1])))
    if first["type"] == "missing":
        return where, f"`{key}` is missing; add it"
    if first["type"] == "value_error":
        return where, str(first["ctx"]["error"])
    subject = f"`{key}`" if key else "it"
    wanted = first["msg"].partition(",")[0].replace("a valid dictionary", "a table")
    wanted = wanted.partition(" or instance of")[0].partition(" after validation")[0]
    _, should, rest = wanted.partition(" should ")
    complaint = f"{subject}{should}{rest}" if should else f"{subject}: {wanted.lower()}"
    return where, f"{complaint}, not {printable(repr(first['input']), 60)}"
