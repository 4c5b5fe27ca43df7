"""Writing the files that users name, so that an interruption leaves the old one or the new one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from croupier.files.reading import file_error


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[BinaryIO]:
    """Yield a draft, which takes the place of `path` if the body ends well.

    Only its owner may read a `private` file, such as one of tokens or marks.
    """
    try:
        with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
            (draft := Path(folder, "draft")).touch(mode=0o600 if private else 0o666)
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error


def write_file(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace a file all at once."""
    with replacing(path, private=private) as file:
        file.write(content)
