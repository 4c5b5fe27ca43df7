"""The errors that Croupier raises on purpose, and functions that word their messages."""

import difflib
import os
import re
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from croupier.text import printable


class InputError(Exception):
    """A user's mistake, such as an unknown game, an option out of range or a malformed file.

    The message names the place and the remedy, so commands print it without a traceback and exit
    with code 2. A plugin may raise it too, as from `Bot.prepare`.
    """

    about: tuple[str, ...] = ()
    """The name of the argument that was wrong, if `errors_about` recorded one."""


class GameError(Exception):
    """A game or house rule broke the game interface. No bot is to blame."""


@contextmanager
def errors_at(place: object) -> Iterator[None]:
    """Prefix the message of any InputError raised in the block with `place`, such as a file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


@contextmanager
def errors_about(argument: str) -> Iterator[None]:
    """Record, on any InputError raised in the block, which argument caused it.

    The reader of a league file uses that name to report the line of the key.
    """
    try:
        yield
    except InputError as error:
        error.about = (argument,)
        raise


def unknown_name(what: str, name: str, known: Collection[str]) -> InputError:
    """Make the error for an unknown name. It suggests the closest `known` one, or lists them."""
    if close := difflib.get_close_matches(name[:100], known, n=1):
        remedy = f"did you mean `{close[0]}`?"
    elif known:
        remedy = "choose from " + ", ".join(f"`{each}`" for each in sorted(known))
    else:
        remedy = "there are none"
    return InputError(f"unknown {what} `{printable(name, 100)}`; {remedy}")


def match_name(what: str, typed: str, known: Collection[str]) -> str:
    """Return the known name that equals `typed`, ignoring case and punctuation.

    Raise InputError if no name matches, or if several do. `what` is the noun for the message.
    """
    if typed in known:
        return typed
    matching = [name for name in known if _normalise_name(name) == _normalise_name(typed)]
    if len(matching) != 1:
        raise unknown_name(what, typed, known)
    return matching[0]


def _normalise_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def describe_error(error: BaseException) -> str:
    """Describe an exception from a plugin or a bot in one line.

    The line ends with the last file and line in the traceback that are outside this package.
    """
    if isinstance(error, InputError | GameError):
        return printable(str(error), 300)
    summary = printable(traceback.format_exception_only(error)[-1].strip(), 200)
    places: list[tuple[str, int | None]] = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not _is_ours(frame)
    ]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    if not places:
        return summary
    file, line = places[-1]
    return f"{summary} ({printable(_path_within_package(Path(file)))}, line {line})"


def _is_ours(frame: FrameType) -> bool:
    """Tell whether a frame is in this package. Of a compiled one, only its module has the path."""
    files = frame.f_code.co_filename, str(frame.f_globals.get("__file__"))
    return any(Path(__file__).parent in Path(file).parents for file in files)


def _path_within_package(file: Path) -> str:
    root = next((up for up in file.parents if not os.path.exists(up / "__init__.py")), file.parent)
    return file.relative_to(root).as_posix()
