"""Writing a file that only its owner may read, such as tokens or marks."""

import os
import tempfile
from pathlib import Path

from croupier.files.reading import file_error


def write_private(path: Path, content: bytes) -> None:
    """Replace a file all at once, so that an interruption leaves the old one or the new one."""
    try:
        with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
            (draft := Path(folder, "draft")).touch(mode=0o600)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except (OSError, ValueError) as error:
        raise file_error(path, error) from error
