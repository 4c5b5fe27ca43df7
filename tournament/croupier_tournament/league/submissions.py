"""Finding the submissions that match a league's patterns, and the path that each bot owns."""

import glob
import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path

from croupier.bots.entrant import Entrant, InProcessBot, LaunchedBot
from croupier.bots.layout import is_tool_artefact
from croupier.errors import InputError
from croupier.files.archives import stem_of
from croupier.files.reading import resolve_typed_path
from croupier.text import printable
from croupier_tournament.store.paths import RESULT_PATTERNS


def find_submissions(
    base: Path,
    patterns: Sequence[str],
    taken: Collection[Path | None],
    names: Collection[str],
    limit: int,
) -> dict[str, LaunchedBot]:
    """Return a bot, by name, for each path that matches a pattern and is not `taken`.

    `names` are the names already in use. The search is cut short once a pattern has given more than
    `limit` bots, and the caller must refuse that many.
    """
    found: dict[Path, str] = {}
    for pattern in patterns:
        if not (matches := dict(islice(_matches(base, pattern), len(taken) + limit + 1))):
            raise InputError(f"nothing matches `{printable(pattern, 100)}`; check the path")
        found |= {path: name for path, name in matches.items() if path not in taken}
    # One author's choice of name must not stop the league, so bots whose names clash are renamed.
    uses = Counter([*names, *found.values()])
    bots: dict[str, LaunchedBot] = {}
    for path, name in sorted(found.items()):
        if (short := name.removesuffix(".tar")) not in uses and stem_of(path) != path.stem:
            name = short  # But `ada.tar.gz` never takes the name of a bot `ada` beside it.
        if uses[name] > 1:
            name = _clean_name(f"{path.parent.name}/{path.name}")
        while name in bots or name in names:
            name += "'"
        bots[name] = LaunchedBot(name, "unread", (), path, source=path)
    return bots


def own_path(bot: Entrant) -> Path | None:
    """Return a bot's source file or folder. For a command, this is the first file it names."""
    if isinstance(bot, InProcessBot) and bot.spec and Path(bot.spec.target).is_absolute():
        return Path(bot.spec.target).resolve()
    if not isinstance(bot, LaunchedBot):
        return None
    if bot.source:
        return bot.source
    paths = [bot.folder / word for words in (bot.command, *bot.build) for word in _files_in(words)]
    return next(map(Path.resolve, filter(os.path.isfile, paths)), None)


def is_league_output(path: Path) -> bool:
    """Tell whether a path is named like a league's database, logs or build cache."""
    return any(map(path.match, RESULT_PATTERNS))


def _files_in(command: Sequence[str]) -> Sequence[str]:
    """Return the words of a command that may name the bot's own files.

    The program is included only if it is a relative path. One that has an absolute path, or is
    found on the PATH, is assumed to be a toolchain.
    """
    is_own = "/" in command[0] and not Path(command[0]).is_absolute()
    return command if is_own else command[1:]


def _matches(base: Path, pattern: str) -> Iterator[tuple[Path, str]]:
    """Yield each path that matches, with a name made of the parts that the wildcards matched.

    A pattern without wildcards names either one bot or a folder of bots.
    """
    parts = resolve_typed_path(Path(), pattern).parts
    first_wildcard = next((n for n, part in enumerate(parts) if glob.has_magic(part)), len(parts))
    root = Path(os.path.realpath(base.joinpath(*parts[:first_wildcard])))
    globs = parts[first_wildcard:]
    if not globs:
        is_one_bot = any(map(os.path.isfile, [root, root / "bot.py", root / "bot.toml"]))
        root, globs = (root.parent, (glob.escape(root.name),)) if is_one_bot else (root, ("*",))
    for match in map(Path, glob.iglob("/".join(globs), root_dir=root)):  # noqa: PTH207 (skips dots)
        path = root / match
        if not (is_tool_artefact(path) or is_league_output(path)):
            short = match if path.is_dir() else match.with_suffix("")
            varied = [part for part, w in zip(short.parts, globs, strict=True) if glob.has_magic(w)]
            name = _clean_name("/".join(varied or short.parts))
            yield (path.parent if path.name == "bot.toml" else path), name


def _clean_name(name: str) -> str:
    name = os.fsencode(name).decode(errors="surrogateescape")  # The same in every locale.
    return printable(unicodedata.normalize("NFC", name.strip() or "_"), 100)
