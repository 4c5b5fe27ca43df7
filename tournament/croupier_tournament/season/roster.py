"""Reading a season's roster, a CSV file with a row for each member of each team.

Only a team's name is public. The errors here may quote members' ids, so they are for the organiser.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from croupier.errors import InputError, errors_at
from croupier.files.reading import read_bytes
from croupier.text import printable
from croupier_tournament.league.times import parse_time

MAX_TEAMS = 1000

_MOST_CHARACTERS = {"team": 100, "id": 100, "name": 200, "repository": 500, "deadline": 100}
_LINES_TO_FIND_THE_HEADER_IN = 50
_WORKBOOK_STARTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_SAVE_AS_CSV = 'save it as "CSV UTF-8"'
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")


class Member(NamedTuple):
    """One person in a team. Either field may be empty."""

    id: str
    name: str


class RosterTeam(NamedTuple):
    """A team, whose `deadline` is None unless it has an extension."""

    name: str
    members: tuple[Member, ...]
    repositories: tuple[str, ...]
    deadline: datetime | None


def read_roster(path: Path) -> list[RosterTeam]:
    """Return a roster's teams in order of name. Raise InputError, with the line, for a mistake."""
    teams: dict[str, _TeamRows] = {}
    first_uses: dict[str, tuple[int, _TeamRows]] = {}
    for line, row in _rows(path):
        with errors_at(f"{path}, line {line}"):
            if not row["team"]:
                raise InputError("this member has no team; fill in `team` on every row")
            team = teams.setdefault(_look_of(row["team"]), _TeamRows(row["team"], line))
            if team_key(team.name) != team_key(row["team"]):
                raise InputError(
                    f"`{row['team']}` is too like `{team.name}` on line {team.line};"
                    " spell them the same, or rename one"
                )
            if len(teams) > MAX_TEAMS:
                raise InputError(f"there are over {MAX_TEAMS:,} teams; split the season")
            first_line, first_team = first_uses.setdefault(row["id"].casefold(), (line, team))
            if row["id"] and first_team is not team:
                raise InputError(
                    f"the id `{row['id']}` is in `{team.name}`, and in `{first_team.name}`"
                    f" on line {first_line}; keep it in one team"
                )
            team.add(row)
    bare = [team for team in teams.values() if team.is_only_a_name]
    if 0 < len(bare) < len(teams):
        raise InputError(
            f"{path}, line {bare[0].line}: `{bare[0].name}` has no member;"
            " give it an id or a name, or remove the row if it is not a team"
        )
    return sorted((team.finished() for team in teams.values()), key=lambda t: t.name.casefold())


def team_key(name: str) -> str:
    """Return what the spellings of a team's name share, if they differ only in letter case.

    >>> team_key("Blue  Team") == team_key("blue team")
    True
    """
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _look_of(name: str) -> str:
    """Return what two names share if one may be a slip for the other, as `Blue.` is for `Blue`."""
    return team_key(unicodedata.normalize("NFKC", name)).replace(" ", "").strip(".,;:")


@dataclass
class _TeamRows:
    """What the rows of one team have said so far."""

    name: str
    line: int
    members: dict[tuple[str, str], Member] = field(default_factory=dict)
    repositories: dict[str, None] = field(default_factory=dict)
    deadlines: list[datetime] = field(default_factory=list)

    @property
    def is_only_a_name(self) -> bool:
        """Whether it may be a note under the table, and no team at all."""
        return not (self.members or self.repositories or self.deadlines)

    def add(self, row: dict[str, str]) -> None:
        member = Member(row["id"], row["name"])
        if re.fullmatch(r"\d[.,]\d+E\+\d+", member.id):
            raise InputError(
                f"a spreadsheet has rounded an id to `{member.id}`;"
                " format the column as text, and enter the ids again"
            )
        if any(member):
            key = (member.id.casefold(), "" if member.id else member.name)
            known = self.members.setdefault(key, member)
            if known.name and member.name and known.name.casefold() != member.name.casefold():
                raise InputError(f"the id `{member.id}` has two names; give each member their own")
            self.members[key] = Member(known.id, known.name or member.name)
        if row["repository"]:
            self.repositories[row["repository"]] = None
        if row["deadline"]:
            self.deadlines.append(parse_time(row["deadline"]))

    def finished(self) -> RosterTeam:
        deadline = max(self.deadlines, default=None)
        members = tuple(self.members.values())
        return RosterTeam(self.name, members, tuple(self.repositories), deadline)


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line and the known columns of each row that has something in one of them."""
    lines = io.StringIO(_read_text(path), newline="").readlines()
    header_line, delimiter, header = _find_header(path, lines)
    reader = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True)
    next_line = header_line + 1
    try:
        for cells in reader:
            line, next_line = next_line, header_line + reader.line_num + 1
            with errors_at(f"{path}, line {line}"):
                if "".join(lines[line - 1 : next_line - 1]).count('"') % 2 and any(
                    "\n" in cell or "\r" in cell for cell in cells
                ):
                    raise InputError('a `"` is never closed; close it or remove it')
                if any(map(str.strip, cells[len(header) :])):
                    raise InputError(
                        "the row has more cells than the header;"
                        f" put quotes around any that holds `{printable(delimiter)}`"
                    )
                given = dict(zip(header, cells, strict=False))
                row = {column: _cell(column, given.get(column, "")) for column in _MOST_CHARACTERS}
            is_header_again = _column_names([row["team"], row["id"]]) == ["team", "id"]
            if any(row.values()) and not is_header_again:
                yield line, row
    except csv.Error as error:
        raise InputError(f"{path}, line {next_line}: {error}; {_SAVE_AS_CSV}") from None


def _read_text(path: Path) -> str:
    content = read_bytes(path)
    if content.startswith(_WORKBOOK_STARTS):
        raise InputError(f"{path}: this is a spreadsheet's own format; {_SAVE_AS_CSV}")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise InputError(f"{path}, line {line}: not UTF-8 text; {_SAVE_AS_CSV}") from None


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """Return the line, the delimiter and the columns of the first row that has `team` and `id`."""
    for number, line in enumerate(lines[:_LINES_TO_FIND_THE_HEADER_IN], 1):
        for delimiter in ",;\t":
            cells = csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)
            header = _column_names(next(cells, []))
            if {"team", "id"} <= set(header):
                if twice := [column for column in _MOST_CHARACTERS if header.count(column) > 1]:
                    raise InputError(
                        f"{path}, line {number}: there are two columns `{twice[0]}`; rename one"
                    )
                return number, delimiter, header
    raise InputError(
        f"{path}: no row names both the columns `team` and `id`;"
        f" begin the file with `team,id,name`, and {_SAVE_AS_CSV}"
    )


def _column_names(cells: list[str]) -> list[str]:
    return [_INVISIBLE.sub("", cell).strip().casefold() for cell in cells]


def _cell(column: str, typed: str) -> str:
    """Return a cell's text in NFC, with single spaces."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", typed)).strip()
    if column == "id":  # People write '007 or ="007" to stop a spreadsheet from dropping the zeros.
        text = re.sub(r"""^(?:'(.+)|="(.*)")$""", r"\1\2", text)
    if printable(text) != text:
        raise InputError(
            f"the {column} `{printable(text, 40)}` holds a line break or a control character;"
            " remove it"
        )
    if len(text) > (most := _MOST_CHARACTERS[column]):
        raise InputError(
            f"the {column} `{printable(text, 40)}` is longer than {most} characters; shorten it"
        )
    return " ".join(text.split())
