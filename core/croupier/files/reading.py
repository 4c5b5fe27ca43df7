"""Reading the files that users name."""

import os
import re
from pathlib import Path

from croupier.errors import InputError
from croupier.text import printable

MAX_SOURCE_BYTES = 16_000_000


def read_bytes(path: Path, limit: int = MAX_SOURCE_BYTES) -> bytes:
    """Read a whole file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error
    if len(content) > limit:
        raise InputError(f"{path}: larger than the limit of {limit:,} bytes; check the path")
    return content


def resolve_typed_path(base: Path, typed: str) -> Path:
    """Resolve a path that a person typed against `base`, accepting `~` and backslashes."""
    if printable(typed) != typed:  # TOML reads the \n of "bots\new" as a line break.
        raise InputError(
            f"`{printable(typed, 100)}` is not a path; write paths with / in place of \\"
        )
    if re.match(r"[A-Za-z]:[\\/]", typed) and not Path(typed).drive:
        raise InputError(f"`{typed[:100]}` is on a Windows drive; give a relative path")
    return base / os.path.expanduser(typed.replace("\\", "/"))  # noqa: PTH111 (pathlib raises)


def file_error(path: Path, error: Exception) -> InputError:
    """Make the InputError for a file that could not be opened, read or written."""
    reason = getattr(error, "strerror", None) or str(error)
    return InputError(f"{path}: {reason.lower()}; check the path")
