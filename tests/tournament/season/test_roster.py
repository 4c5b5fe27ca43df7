from datetime import UTC, datetime
from pathlib import Path

import pytest

from croupier.errors import InputError
from croupier_tournament.league.file import BotSection
from croupier_tournament.season.roster import MAX_TEAMS, Member, RosterTeam, read_roster

CLEAN = "team,id,name\nBlue,007,Student A\nÉquipe 9,8,Student É\nBlue,9,Student B\n"
TEAMS = [
    RosterTeam("Blue", (Member("007", "Student A"), Member("9", "Student B")), (), None),
    RosterTeam("Équipe 9", (Member("8", "Student É"),), (), None),
]


def read(content):
    Path("roster.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_roster(Path("roster.csv"))


SPELLINGS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "from Excel": "\ufeff" + CLEAN.replace("\n", ",,\r\n"),
    "old line ends": CLEAN.replace("\n", "\r"),
    "a title": "Dice bots; spring, 2027\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,\n\n"),
    "letter case": CLEAN.replace("team,id,name", "Team,ID,NAME").replace("Blue,9", "BLUE,9"),
    "spaces": CLEAN.replace(",", " , ").replace("Student A", "Student\xa0 A"),
    "split accents": CLEAN.replace("É", "E\u0301"),
    "an id kept as text": CLEAN.replace("007", "'007"),
    "an id as a formula": CLEAN.replace("007", '"=""007"""'),
    "another column": CLEAN.replace("name", "name,remarks").replace(" A", ' A,"one\ntwo"'),
    "pasted twice": CLEAN + CLEAN,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_teams(spelling):
    assert read(SPELLINGS[spelling]) == TEAMS


MISTAKES = {
    "line 3: not UTF-8 text": CLEAN.encode("cp1252"),
    "a spreadsheet's own format": b"PK\3\4",
    "no row names both the columns": "group,id\nBlue,1\n",
    "line 1: there are two columns `id`": "team,id,ID\n",
    "line 5: this member has no team": CLEAN + ",10,Student C\n",
    "line 5: the id `007` is in `Red`, and in `Blue` on line 2": CLEAN + "Red,007,\n",
    "line 5: the id `007` has two names": CLEAN + "Blue,007,Student C\n",
    "line 5: `Blue.` is too like `Blue` on line 2": CLEAN + "Blue.,10,\n",
    "line 5: `\uff22lue` is too like `Blue`": CLEAN + "\uff22lue,10,\n",
    "line 5: `Équipe9` is too like `Équipe 9` on line 3": CLEAN + "Équipe9,10,\n",
    "line 5: `Printed on Monday` has no member": CLEAN + "Printed on Monday,,\n",
    "line 5: a spreadsheet has rounded an id": CLEAN + "Red,1.23457E+11,\n",
    "line 5: the row has more cells": CLEAN + "Red,10,Student, C\n",
    'line 5: a `"` is never closed': CLEAN + 'Red,10,"Student C\nGreen,11,Student D\n',
    "line 5: the team .* holds a line break or a control": CLEAN + "\x1b[2JRed,10,\n",
    "line 5: the team .* is longer than 100": CLEAN + "x" * 101 + ",10,\n",
    "line 2: `01/02/2027` is not a date": "team,id,deadline\nBlue,1,01/02/2027\n",
    "there are over 1,000 teams": "team,id\n" + "".join(f"{n},\n" for n in range(MAX_TEAMS + 1)),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_gets_one_line_with_its_place_and_cause(message):
    with pytest.raises(InputError, match=f"^roster.csv.*{message}") as error:
        read(MISTAKES[message])
    assert str(error.value).isprintable()


def test_a_team_has_all_its_repositories_and_its_latest_deadline():
    [team] = read(
        "deadline,repository,id,team\n2027-02-03T12:00Z,one,1,Blue\n"
        "2027-02-02T12:00Z,two,2,Blue\n,one,3,Blue\n"
    )
    assert team.repositories == ("one", "two")
    assert team.deadline == datetime(2027, 2, 3, 12, tzinfo=UTC)


def test_teams_need_no_members_and_their_names_are_bots_names():
    names = [team.name for team in read("team,id\n007,\n=1+1,\nC,\nC++,\nE\u0301,\n🎲,\n")]
    assert names == ["007", "=1+1", "C", "C++", "É", "🎲"]
    assert [BotSection(name=name, use="random").name for name in names] == names
