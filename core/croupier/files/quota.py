"""The limits on the size of a submission."""

import hashlib
from pathlib import Path
from typing import IO

from croupier.errors import InputError

MAX_BYTES = 500_000_000
MAX_FILES = 50_000
MAX_DEPTH = 50
CHUNK_BYTES = 2**20


class Quota:
    """Counts a submission's bytes and files, and raises InputError as soon as it is too large."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def count(self, size: int = 0, files: int = 0) -> None:
        """Add some bytes and files to the totals."""
        self._bytes += size
        self._files += files
        if self._bytes > MAX_BYTES or self._files > MAX_FILES:
            limit = f"{MAX_FILES:,} files" if files else f"{MAX_BYTES // 10**6:,} MB"
            raise InputError(f"it is over the limit of {limit}; leave out its build output")

    def write(self, source: IO[bytes], path: Path) -> str:
        """Copy a stream to a new executable file, count its bytes, and return its hash."""
        digest = hashlib.sha256()
        with path.open("wb") as file:
            while chunk := source.read(CHUNK_BYTES):
                self.count(len(chunk))
                digest.update(chunk)
                file.write(chunk)
        path.chmod(0o755)  # Windows and most zip programs lose the executable bit.
        return digest.hexdigest()
