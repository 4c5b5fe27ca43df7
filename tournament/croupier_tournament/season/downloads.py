"""Reading a course's download from Canvas, Moodle or GitHub Classroom as one bot for each team."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from croupier.bots.layout import children, find_entry_file, is_real_folder, keep_all
from croupier.bots.unpack import copy_submission
from croupier.errors import InputError, errors_at
from croupier.files.archives import is_archive, unpack_archive
from croupier.files.quota import Quota
from croupier.files.reading import file_error
from croupier.text import printable
from croupier_tournament.season.download_entries import Entry, name_of, read_entries
from croupier_tournament.season.packing import Package, pack_folder, read_within
from croupier_tournament.season.renaming import hide_members, private_words, undo_canvas_renaming
from croupier_tournament.season.roster import RosterTeam

_REPORT_SUFFIXES = (".pdf", ".doc", ".docx", ".odt", ".pptx")
_NO_CODE = "no code was handed in; hand in the bot's files, and not only a report or online text"
_DIFFERENT = "its members handed in different work; keep only one member's in the download"


class Submission(NamedTuple):
    """One team's work: either a `package`, or the `problem` that kept one from being made."""

    team: str
    package: Package | None
    problem: str | None
    is_late: bool
    """Whether the download says so, which only Canvas's does. It takes no account of the roster."""


class Download(NamedTuple):
    """The work in a download."""

    submissions: Iterator[Submission]
    """At most one for each team. Each is packed when it is reached, so that few are in memory."""
    unmatched: list[str]
    """The names of the entries that fit no team or several. They are for the organiser alone."""


@contextmanager
def open_download(path: Path, teams: Sequence[RosterTeam], most_bytes: int) -> Iterator[Download]:
    """Open a download that is an archive or a folder. Its submissions last as long as the block.

    Raise InputError if the download cannot be read. A mistake in one team's work, such as a package
    of over `most_bytes` bytes, is only that team's `problem`.
    """
    with TemporaryDirectory(prefix="croupier-download-") as scratch:
        try:
            with errors_at(printable(str(path))):
                entries = read_entries(_as_folder(path, Path(scratch).resolve()), teams)
        except (OSError, ValueError) as error:
            raise file_error(Path(printable(str(path))), error) from error
        by_team: dict[str | None, list[Entry]] = defaultdict(list)
        for entry in entries:
            by_team[entry.team].append(entry)
        yield Download(
            (_submission(t, by_team[t.name], most_bytes) for t in teams if t.name in by_team),
            [printable(name_of(entry.path)) for entry in by_team[None]],
        )


def _as_folder(path: Path, scratch: Path) -> Path:
    if path.is_dir():
        return path.resolve()
    path.stat()  # A missing file gets the usual message.
    if not is_archive(path):
        raise InputError("it is not a zip file or a folder; give the whole download")
    try:
        unpack_archive(path, scratch)
    except InputError as error:
        cause = str(error).rpartition("; ")[0]  # The remedy was written for a bot's author.
        raise InputError(f"{cause}; download it again, or unpack it and give the folder") from None
    return scratch


def _submission(team: RosterTeam, entries: list[Entry], most_bytes: int) -> Submission:
    """Choose one member's work for the team.

    Work that holds a bot comes first. Next comes work that is on time, unless the team has an
    extension, and then the latest upload. Only Canvas tells which that is, so the members' work in
    any other download must be the same.
    """
    by_author: dict[str, list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.canvas_number):
        if entry.file_name and not _is_report(entry.path):
            by_author[entry.author].append(entry)
    works = [
        (own[-1].canvas_number, submission)
        for own in by_author.values()
        if (submission := _packed(team, own, most_bytes))
    ]
    if not works:
        return Submission(team.name, None, _NO_CODE, all(entry.is_late for entry in entries))
    works = [(number, work) for number, work in works if work.package] or works
    if team.deadline is None:
        works = [(number, work) for number, work in works if not work.is_late] or works
    latest = max(number for number, _ in works)
    first, *others = (work for number, work in works if number == latest)
    if any(other.package != first.package for other in others):
        return Submission(team.name, None, _DIFFERENT, first.is_late)
    return first


def _packed(team: RosterTeam, entries: list[Entry], most_bytes: int) -> Submission | None:
    """Pack what one member handed in, or return None if it is nothing but reports.

    Even an archive is unpacked and packed again, so that its dates and its own name are lost.
    """
    private, is_late = private_words(team.members), any(entry.is_late for entry in entries)
    with TemporaryDirectory(prefix="croupier-work-") as scratch:
        loose, bot = (Path(scratch).resolve() / name for name in ("loose", "bot"))
        try:
            bot.mkdir()
            copy_submission(_gathered(entries, loose), bot, _is_report)
            if not any(path.is_file() for path in bot.rglob("*")):
                return None
            hide_members(bot, private)
            find_entry_file(bot)
            return Submission(team.name, _package(bot, most_bytes), None, is_late)
        except InputError as error:
            problem = private.sub("member", str(error))
        except OSError as error:  # Its own text has a path, which may name a member.
            problem = f"its files cannot be read ({error.strerror}); hand them in again"
    return Submission(team.name, None, problem, is_late)


def _gathered(entries: list[Entry], loose: Path) -> Path:
    """Return a member's folder, or else copy their files into `loose` under their own names."""
    if len(entries) == 1 and is_real_folder(entries[0].path):
        return entries[0].path
    loose.mkdir()
    quota = Quota()
    for entry in entries:
        if is_real_folder(entry.path):  # The organiser has unpacked an archive where it lay.
            continue
        if entry.path.is_symlink() or not entry.path.is_file():
            raise InputError("it is a link or a special file; hand in the files themselves")
        with entry.path.open("rb") as file:
            quota.write(file, loose / os.fsdecode(str(entry.file_name).encode()))
    if entries[0].canvas_number:
        undo_canvas_renaming(loose)
    return loose


def _package(bot: Path, most_bytes: int) -> Package:
    match children(bot, keep_all):
        case [only] if only.suffix.lower() == ".py" and only.is_file():
            return Package("bot.py", read_within(only, most_bytes))
    return pack_folder(bot, most_bytes)


def _is_report(path: Path) -> bool:
    return path.suffix.lower() in _REPORT_SUFFIXES and not is_real_folder(path)
