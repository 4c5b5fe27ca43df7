"""Turning pydantic's complaints about what a user wrote into one plain sentence."""

from collections.abc import Callable, Collection

from pydantic import ValidationError

from croupier.errors import unknown_name
from croupier.text import printable

Location = tuple[int | str, ...]


def explain_first_error(
    error: ValidationError, keys_at: Callable[[Location], Collection[str]]
) -> tuple[Location, str]:
    """Return where the first fault is and what to do. `keys_at` lists the keys allowed there."""
    # A misspelt key also shows up as a missing one, and the misspelling is the better clue.
    fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    where = fault["loc"]
    key = next((part for part in reversed(where) if isinstance(part, str)), None)
    if fault["type"] == "extra_forbidden":
        return where, str(unknown_name("key", str(key), keys_at(where[:-1])))
    if fault["type"] == "missing":
        return where, f"`{key}` is missing; add it"
    if fault["type"] == "value_error":
        return where, str(fault["ctx"]["error"])
    subject = f"`{key}`" if key else "it"
    wanted = fault["msg"].partition(",")[0].replace("a valid dictionary", "a table")
    wanted = wanted.partition(" or instance of")[0].partition(" after validation")[0]
    _, should, rest = wanted.partition(" should ")
    complaint = f"{subject}{should}{rest}" if should else f"{subject}: {wanted.lower()}"
    return where, f"{complaint}, not {printable(repr(fault['input']), 60)}"
