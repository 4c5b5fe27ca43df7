"""Telling from the name of each entry in a course's download whose work it is.

docs/rosters.md lists the shapes of the names.
"""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from croupier.bots.layout import children, is_real_folder, keep_all
from croupier.files.archives import is_archive, stem_of
from croupier_tournament.season.roster import RosterTeam

_MOODLE = re.compile(
    r"(?s)(?P<who>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)_?(?P<file>.*)"
)
# This follows the student's or the group's name, which may itself end in `_9`.
_CANVAS = re.compile(
    r"(?s)(?=_(?P<late>LATE_)?(?P<id>\d+)_(?:(?P<number>\d+)_(?P<file>.+)|(?:text|link)\.html$))"
)
_Index: TypeAlias = dict[str, set[str]]
"""The names of the teams that a key may stand for."""


class Entry(NamedTuple):
    """A file or a folder at the top of a download."""

    path: Path
    team: str | None
    """None unless exactly one team fits."""
    author: str
    """What the entries that were handed in together have in common."""
    file_name: str | None
    """The name without what the course's system put in front, or None for online text."""
    is_late: bool = False
    canvas_number: int = 0
    """Canvas's number for the file, which is higher for a later upload."""


def read_entries(folder: Path, teams: Sequence[RosterTeam]) -> list[Entry]:
    """List a download's entries, looking inside any folders that only wrap them."""
    roster, paths = _RosterIndex(teams), children(folder, keep_all)
    while len(paths) == 1 and _is_wrapper(paths[0], roster):
        paths = children(paths[0], keep_all)
    shaped = {path: _moodle_entry(path, roster) or _canvas_entry(path, roster) for path in paths}
    prefix = _assignment_prefix([path for path in paths if not shaped[path]], roster)
    return [entry or _plain_entry(path, prefix, roster) for path, entry in shaped.items()]


def name_of(path: Path) -> str:
    """Return a path's name in NFC, the same in every locale."""
    return unicodedata.normalize("NFC", os.fsencode(path.name).decode(errors="replace"))


class _RosterIndex:
    """Finds teams by their names and repositories, and by their members' ids and names."""

    def __init__(self, teams: Sequence[RosterTeam]) -> None:
        self._teams: _Index = defaultdict(set)
        self._repositories: _Index = defaultdict(set)
        self._ids: _Index = defaultdict(set)
        self._members: _Index = defaultdict(set)
        for team in teams:
            self._teams[_slug(team.name) or team.name].add(team.name)
            for address in team.repositories:
                last_part = re.split(r"[/\\:]", address.rstrip("/\\"))[-1]
                self._repositories[last_part.casefold().removesuffix(".git")].add(team.name)
            for member in team.members:
                # Moodle's grading worksheet has `Participant 1234`, in the site's language.
                self._ids[re.sub(r"^\D+ (?=\d+$)", "", member.id).casefold()].add(team.name)
                words = _words(member.name)
                for first in range(len(words)):  # Canvas puts the family name first.
                    self._members["".join(words[first:] + words[:first])].add(team.name)
        self._ids.pop("", None)

    def named(self, name: str) -> set[str]:
        return self._teams.get(_slug(name) or name, set())

    def with_repository(self, name: str) -> set[str]:
        return self._repositories.get(name.casefold(), set())

    def with_id(self, id: str) -> set[str]:
        return self._ids.get(id.casefold(), set())

    def with_member(self, name: str) -> set[str]:
        return self._members.get("".join(_words(name)), set())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())


def _slug(name: str) -> str:
    """Return a name's letters and digits, without the accents that a repository's name loses."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def _only(teams: set[str]) -> str | None:
    return next(iter(teams)) if len(teams) == 1 else None


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Yield the text before and after each hyphen."""
    return ((name[:at], name[at + 1 :]) for at, letter in enumerate(name) if letter == "-")


def _is_wrapper(path: Path, roster: _RosterIndex) -> bool:
    """Tell whether the only entry of a folder holds the download, and is not one team's work."""
    if not is_real_folder(path) or _is_clone(path) or _moodle_entry(path, roster):
        return False
    return not _plain_entry(path, _assignment_prefix([path], roster), roster).team or any(
        _is_clone(each) or _moodle_entry(each, roster) or _canvas_entry(each, roster)
        for each in children(path, keep_all)
    )


def _is_clone(path: Path) -> bool:
    return os.path.exists(path / ".git")


def _moodle_entry(path: Path, roster: _RosterIndex) -> Entry | None:
    """Read `Name_1234_assignsubmission_file`, where the name may be a group's, or `Group-Name`.

    A name outweighs the number, which may be a group's or a participant's in this assignment alone,
    and so may equal another member's id by chance.
    """
    if not (match := _MOODLE.fullmatch(name_of(path))):
        return None
    who, id = match["who"], match["id"] or ""
    by_id = roster.with_id(id)
    by_name = roster.with_member(who) or roster.named(who)
    by_name = by_name or {team for _, name in _splits(who) for team in roster.with_member(name)}
    by_group = {team for group, _ in _splits(who) for team in roster.named(group)}
    if by_name:
        teams = by_name & by_id or by_name & by_group or by_name
    else:
        teams = by_id & by_group if by_id and by_group else by_id or by_group
    file_name = (match["file"] or "bot") if match["kind"] == "file" else None
    return Entry(path, _only(teams), f"{who}_{id}", file_name)


def _canvas_entry(path: Path, roster: _RosterIndex) -> Entry | None:
    """Read `name_LATE_1234_5678_bot.py`. The name counts only if the roster lacks the id."""
    name = name_of(path)
    if not (matches := list(_CANVAS.finditer(name))):
        return None
    match = next((each for each in matches if roster.with_id(each["id"])), matches[0])
    who = name[: match.start()]
    teams = roster.with_id(match["id"]) or roster.with_member(who) or roster.named(who)
    author, number = f"{who}_{match['id']}", int(match["number"] or 0)
    return Entry(path, _only(teams), author, match["file"], bool(match["late"]), number)


def _assignment_prefix(paths: Sequence[Path], roster: _RosterIndex) -> str:
    """Return what most of the clones have in front of a team's name or a member's id.

    With one prefix for all, a stranger's `dice-dark-blue` is not taken for the work of `blue`.
    """
    votes = Counter(
        prefix
        for path in paths
        if is_real_folder(path) or is_archive(path)
        for prefix, rest in _splits(_stem(path))
        if roster.named(rest) or roster.with_id(rest)
    )
    return min(votes, key=lambda prefix: (-votes[prefix], len(prefix)), default="")


def _plain_entry(path: Path, prefix: str, roster: _RosterIndex) -> Entry:
    """Read a name that is a repository's, a team's or a member's id, or `prefix-team`."""
    stem = _stem(path)
    rest = stem.removeprefix(f"{prefix}-")
    teams = roster.with_repository(stem) or roster.named(stem) or roster.with_id(stem)
    teams = teams or roster.named(rest) or roster.with_id(rest)
    return Entry(path, _only(teams), name_of(path), name_of(path))


def _stem(path: Path) -> str:
    return name_of(path) if is_real_folder(path) else stem_of(Path(name_of(path)))
