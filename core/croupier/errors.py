"""The errors that Croupier raises on purpose, and the words that go in them."""

import difflib
import os
import re
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from croupier.text import printable


class InputError(Exception):
    """A user's mistake. The message names the place and the remedy, and needs no traceback."""

    about: tuple[str, ...] = ()
    """The argument that was wrong, if a function with several says which."""


class GameError(Exception):
    """A game or house rule broke the game interface. No bot is to blame."""


@contextmanager
def errors_at(place: object) -> Iterator[None]:
    """Put `place` in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


@contextmanager
def errors_about(argument: str) -> Iterator[None]:
    """Mark any InputError raised inside as the fault of one argument."""
    try:
        yield
    except InputError as error:
        error.about = (argument,)
        raise


def unknown_name(what: str, name: str, known: Collection[str]) -> InputError:
    """Make the error for a name that is not among those `known`."""
    if close := difflib.get_close_matches(name[:100], known, n=1):
        remedy = f"did you mean `{close[0]}`?"
    elif known:
        remedy = "choose from " + ", ".join(f"`{each}`" for each in sorted(known))
    else:
        remedy = "there are none"
    return InputError(f"unknown {what} `{printable(name, 100)}`; {remedy}")


def match_name(what: str, typed: str, known: Collection[str]) -> str:
    """Return the known name that a person meant, whatever their case and punctuation."""
    if typed in known:
        return typed
    meant = [name for name in known if _letters(name) == _letters(typed)]
    if len(meant) != 1:
        raise unknown_name(what, typed, known)
    return meant[0]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def describe_error(error: BaseException) -> str:
    """Put an error from someone else's code in one line, with where it happened."""
    if isinstance(error, InputError | GameError):
        return printable(str(error), 300)
    summary = printable(traceback.format_exception_only(error)[-1].strip(), 200)
    ours = Path(__file__).parent
    frames = traceback.extract_tb(error.__traceback__)
    places = [(f.filename, f.lineno) for f in frames if ours not in Path(f.filename).parents]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    if not places:
        return summary
    file, line = places[-1]
    return f"{summary} ({printable(_within_its_package(Path(file)))}, line {line})"


def _within_its_package(file: Path) -> str:
    root = next((up for up in file.parents if not os.path.exists(up / "__init__.py")), file.parent)
    return file.relative_to(root).as_posix()
