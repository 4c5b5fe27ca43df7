"""Renaming the files of imported work, to undo Canvas's suffixes and to hide its authors.

A file keeps its name if another file mentions that name, since the bot may then depend on it.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from croupier.bots.layout import keep_all
from croupier.bots.unpack import walk
from croupier.files.quota import CHUNK_BYTES, Quota
from croupier_tournament.season.download_entries import name_of
from croupier_tournament.season.roster import Member

# Canvas numbers a name that its student has used before, and after seven uses it adds a UUID.
# A browser adds ` (2)`.
_COPY_SUFFIX = re.compile(
    r"(?<=.)(?: \(\d+\))?(?:-\d\d?|-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})?(?=(?:\.\w+)*$)"
)
_SHORTEST_PRIVATE_ID = 3


def undo_canvas_renaming(folder: Path) -> None:
    """Turn `helper-1.py` back into `helper.py`, unless two files would get the same name."""
    originals = {path: original_name(path.name) for path in sorted(folder.iterdir())}
    uses, texts = Counter(originals.values()), _texts(list(originals))
    for path, name in originals.items():
        if uses[name] == 1 and not _is_mentioned(path.name, path, texts):
            path.rename(folder / name)


def original_name(name: str) -> str:
    """Return a file's name without the suffix that marks a copy.

    >>> [original_name(name) for name in ("bot-1.py", "bot (2)-3.tar.gz", "data-2027.csv")]
    ['bot.py', 'bot.tar.gz', 'data-2027.csv']
    """
    return _COPY_SUFFIX.sub("", name)


def private_words(members: Sequence[Member]) -> re.Pattern[str]:
    """Return a pattern for members' ids and full names, as people write them in file names.

    A very short id or a name of one word is left out, as it would match ordinary names too.
    """
    patterns = [re.escape(each.id) for each in members if len(each.id) >= _SHORTEST_PRIVATE_ID]
    for member in members:
        if len(words := re.findall(r"[^\W_]+", member.name)) > 1:
            patterns += [r"[\W_]*".join(words[at:] + words[:at]) for at in range(len(words))]
    either = "|".join(sorted(patterns, key=len, reverse=True)) or "(?!)"
    return re.compile(rf"(?i)(?<![^\W_])(?:{either})(?![^\W_])")


def hide_members(folder: Path, private: re.Pattern[str]) -> None:
    """Put `member` in place of the `private` words in the names of a bot's files and folders."""
    paths = list(walk(folder, keep_all, Quota()))
    named = [path for path in paths if private.search(name_of(path))]
    texts = _texts(paths) if named else {}
    for path in reversed(named):  # A folder comes after what it holds.
        if not _is_mentioned(path.stem, path, texts):  # An import has no suffix.
            names = (private.sub(f"member{n or ''}", name_of(path)) for n in count())
            free = (path.with_name(os.fsdecode(name.encode())) for name in names)
            path.rename(next(each for each in free if not os.path.lexists(each)))


def _texts(paths: Sequence[Path]) -> dict[Path, bytes]:
    """Return where each link leads, and the content of each file that may be source code."""
    return {
        path: os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
        for path in paths
        if path.is_symlink() or (path.is_file() and path.stat().st_size <= CHUNK_BYTES)
        if path.suffix.lower() != ".md"
    }


def _is_mentioned(word: str, path: Path, texts: dict[Path, bytes]) -> bool:
    return any(os.fsencode(word) in text for other, text in texts.items() if other != path)
