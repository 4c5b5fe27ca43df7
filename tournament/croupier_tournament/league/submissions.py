"""Which files are whose: the bots that a pattern matches, and what a bot's copy leaves out."""

import glob
import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot
from croupier.errors import InputError
from croupier.files.reading import resolve_typed_path
from croupier.launch.unpack import is_clutter
from croupier.text import printable
from croupier_tournament.store.paths import (
    RESULT_PATTERNS,
)


def find_submissions(
    base: Path,
    patterns: Sequence[str],
    taken: Collection[Path | None],
    names: Collection[str],
    most: int,
) -> dict[str, LaunchedBot]:
    """Make a bot of each match that is not `taken`, and stop at one more than `most`."""
    found: dict[Path, str] = {}
    for pattern in patterns:
        if not (matches := dict(islice(_matches(base, pattern), len(taken) + most + 1))):
            raise InputError(f"nothing matches `{printable(pattern, 100)}`; check the path")
        found |= {path: name for path, name in matches.items() if path not in taken}
    # One person's choice of name must not stop everyone's league, so a clash is settled here.
    uses = Counter([*names, *found.values()])
    bots: dict[str, LaunchedBot] = {}
    for path, name in sorted(found.items()):
        if uses[name] > 1:
            name = _tidy(f"{path.parent.name}/{path.name}")
        while name in bots or name in names:
            name += "'"
        bots[name] = LaunchedBot(name, "unread", (), path, source=path)
    return bots


def own_path(bot: Entrant) -> Path | None:
    """Return the file or folder that is this bot: for a command, the first file that it names."""
    if isinstance(bot, InProcessBot) and bot.spec and Path(bot.spec.target).is_absolute():
        return Path(bot.spec.target).resolve()
    if not isinstance(bot, LaunchedBot):
        return None
    if bot.source:
        return bot.source
    paths = [bot.folder / word for words in (bot.command, *bot.build) for word in _files_in(words)]
    return next(map(Path.resolve, filter(os.path.isfile, paths)), None)


def is_result(path: Path) -> bool:
    """Tell whether a path is named like a league's database, logs or copies."""
    return any(map(path.match, RESULT_PATTERNS))


def _files_in(command: Sequence[str]) -> Sequence[str]:
    """A program that is given by its whole path is taken for a toolchain, like one on the PATH."""
    is_own = "/" in command[0] and not command[0].startswith("/")
    return command if is_own else command[1:]


def _matches(base: Path, pattern: str) -> Iterator[tuple[Path, str]]:
    """Yield each path that fits, with a name made of the parts that the wildcards matched."""
    parts = resolve_typed_path(Path(), pattern).parts
    fixed = next((n for n, part in enumerate(parts) if glob.has_magic(part)), len(parts))
    root, wild = Path(os.path.realpath(base.joinpath(*parts[:fixed]))), parts[fixed:]
    if not wild:
        is_one_bot = any(map(os.path.isfile, [root, root / "bot.py", root / "bot.toml"]))
        root, wild = (root.parent, (glob.escape(root.name),)) if is_one_bot else (root, ("*",))
    for match in map(Path, glob.iglob("/".join(wild), root_dir=root)):  # noqa: PTH207 (skips dots)
        path = root / match
        if not (is_clutter(path) or is_result(path)):
            short = match if path.is_dir() else match.with_suffix("")
            varied = [part for part, w in zip(short.parts, wild, strict=True) if glob.has_magic(w)]
            name = _tidy("/".join(varied or short.parts))
            yield (path.parent if path.name == "bot.toml" else path), name


def _tidy(name: str) -> str:
    name = os.fsencode(name).decode(errors="surrogateescape")  # The same in every locale.
    return printable(unicodedata.normalize("NFC", name.strip() or "_"), 100)
