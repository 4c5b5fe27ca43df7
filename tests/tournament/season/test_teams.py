from pathlib import Path

import pytest

from croupier.server.tokens import token_hash
from croupier_tournament.season.intake import RefusedError


def holder(course, token):
    with course.open().reading() as store:
        team = store.team_with_token(token_hash(token))
    return team and team.name


def notices(course):
    with course.open().reading() as store:
        return [notice[1:] for notice in store.notices()]


def test_tokens_are_issued_once_and_stored_only_as_hashes(course, croupier):
    tokens = croupier.json("season", "token", "league.toml")["tokens"]

    assert [holder(course, token) for token in tokens.values()] == ["ants", "bees", "cats"]
    assert croupier.json("season", "token", "league.toml")["tokens"] == {}
    assert tokens["ants"].encode() not in Path("league.db").read_bytes()
    new = croupier.json("season", "token", "league.toml", "Ants")["tokens"]
    assert (holder(course, tokens["ants"]), holder(course, new["ants"])) == (None, "ants")
    assert "did you mean `bees`" in croupier.refusal("season", "token", "league.toml", "bee")


def test_a_file_of_tokens_is_private_and_keeps_the_other_teams(course, croupier, write):
    write("roster.csv", "team,id\nants,1\n=sum,2\n")
    printed = croupier("season", "token", "league.toml", "--out", "tokens.csv")
    before = course.rows("tokens.csv")
    croupier("season", "token", "league.toml", "=sum", "--out", "tokens.csv")
    after = course.rows("tokens.csv")

    assert before[0]["token"] not in printed.stdout + printed.stderr
    assert [row["team"] for row in after] == ["'=sum", "ants"]
    assert [holder(course, row["token"]) for row in before + after] == [
        None,
        "ants",
        "=sum",
        "ants",
    ]
    assert Path("tokens.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("out", ["roster.csv", "league.db", "no/such.csv", "."])
def test_tokens_that_cannot_be_saved_are_not_issued(course, croupier, out):
    croupier.refusal("season", "token", "league.toml", "--out", out)

    assert len(croupier.json("season", "token", "league.toml")["tokens"]) == 3


def test_a_withdrawal_counts_at_once_leaves_a_note_and_can_be_undone(course, croupier, write):
    course.import_(ants=course.bot(), bees=course.bot(9))
    everyone = course.run()

    croupier("season", "withdraw", "league.toml", "bees", "--why", "Left the course.")
    assert course.matches() == course.run() == [{"ants": 4, "easy": 4}]
    with pytest.raises(RefusedError, match="`bees` is withdrawn"):
        course.upload("bees", "")
    croupier("season", "withdraw", "league.toml", "bees", "--undo", "--why", "A mistake.")
    write("roster.csv", "team,id\nbees,13\n")
    assert course.run() == [{"bees": 4, "easy": 4}]
    write("roster.csv", "team,id\nbees,13\nants,7\n")
    again = croupier.json("league", "run", "league.toml")

    assert (again["played"], course.matches(again)) == (0, everyone)
    assert notices(course) == [
        ("bees", "withdrawn", "Left the course."),
        ("bees", "reinstated", "A mistake."),
        ("ants", "withdrawn", "It has left the roster."),
        ("ants", "reinstated", "It is back in the roster."),
    ]


def test_a_mistake_in_an_edit_leaves_the_last_good_terms_in_force(course, write):
    season = course.open()
    course.terms(uploads_a_day=7)
    write("roster.csv", "team,id\neasy,1\n")  # A staff bot has this name.
    season.refresh()
    with season.reading() as store:
        assert [team.in_roster for team in store.teams().values()] == [True] * 3
    assert season.terms.uploads_a_day == 50

    write("roster.csv", "team,id\ndogs,100\n")
    season.refresh()
    with season.reading() as store:
        assert [name for name, team in store.teams().items() if team.in_roster] == ["dogs"]
    assert season.terms.uploads_a_day == 7


def test_a_team_whose_name_changes_case_is_the_same_team(course, write):
    upload = course.upload("ants", "")
    write("roster.csv", "team,id\nAnts,007\n")

    assert course.uploads("Ants") == [upload]
