import csv
import os

import pytest

from croupier_tournament.export.spreadsheet import as_csv


def sheet(croupier, *options, **more):
    text = croupier("league", "standings", "league.db", "--csv", *options, **more).stdout
    assert text.startswith("\ufeffruleset,rank,bot,")
    return list(csv.DictReader(text[1:].splitlines()))


def test_every_bot_has_a_row_in_every_table(croupier, league, write):
    write("broken.py", "def choose(turn)")
    bots = {"a": "baseline", "b": "random", "pig only": "hold-at", "broken": "broken.py"}
    games = [{"id": "pig"}, {"id": "liars-dice"}]
    result = croupier.json("league", "run", league(bots, games, meetings=20))
    rows = {(row["ruleset"].split()[0], row["bot"]): row for row in sheet(croupier)}
    assert rows.keys() == {(t, bot) for t in ("pig", "liars-dice", "overall") for bot in bots}
    assert rows["liars-dice", "pig only"]["note"] == "does not play this game"
    assert (rows["pig", "broken"]["rank"], rows["pig", "broken"]["matches"]) == ("", "0")
    assert "SyntaxError" in rows["overall", "broken"]["note"]
    for bot in result["games"][0]["standings"]:
        keys = ("rank", "win_share", "rating", "rating_low", "rating_high", "worst_rank")
        due = (*map(bot.get, keys[:3]), *bot["rating_interval"], bot["rank_range"][1])
        assert [float(rows["pig", bot["bot"]][key]) for key in keys] == pytest.approx(due, abs=1e-6)
    best = result["overall"]["standings"][0]
    assert float(rows["overall", best["bot"]]["points"]) == pytest.approx(best["points"], abs=1e-6)


def test_names_stay_text_under_a_plain_locale(croupier, league):
    plain, formulas = ["骰子 🎲", 'a, "b"', "<b>x", "a-b"], ["=1+1", "+1", "-1", "@SUM(1)"]
    croupier("league", "run", league(dict.fromkeys([*plain, *formulas, "a;=1"], "random")))
    rows = sheet(croupier, env=os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert {row["bot"] for row in rows} == {*plain, *(f"'{each}" for each in formulas), "a;'=1"}


def test_numbers_stay_numbers_and_a_cell_is_one_line():
    row = {"a": -12.5, "b": 100.0, "c": -1e-9, "d": " =1", "e": "\r=1"}
    assert as_csv("abcdef", [row]) == b"\xef\xbb\xbfa,b,c,d,e,f\r\n-12.5,100,0,' =1,\\r=1,\r\n"


def test_luck_is_taken_out_only_when_asked_and_where_it_can_be(croupier, league):
    games = [{"id": "liars-dice"}, {"id": "pig", "options": {"goal": 30}}]
    plain = croupier.json("league", "run", league({"a": "baseline", "b": "random"}, games))
    asked = croupier.json("league", "standings", "league.db", "--without-luck")
    assert "luck" not in str(plain)
    assert asked["games"][0] == plain["games"][0]
    shares = [row["win_share_without_luck"] for row in asked["games"][1]["standings"]]
    assert sum(shares) == pytest.approx(1)
    column = [row["win_share_without_luck"] for row in sheet(croupier, "--without-luck")]
    assert list(map(float, filter(None, column))) == pytest.approx(shares, abs=1e-6)
    text = croupier("league", "standings", "league.db", "--without-luck").stdout
    assert text.count("without luck") == 1
    assert f"{shares[0]:.1%}" in text


def test_options_that_cannot_be_met_are_refused(croupier, league):
    croupier("league", "run", league(dict.fromkeys("abc", "random"), [{"id": "pig", "seats": 3}]))
    standings = ("league", "standings", "league.db")
    assert "solved only for two seats" in croupier.refusal(*standings, "--without-luck")
    assert "--csv and --json conflict" in croupier.refusal(*standings, "--csv", "--json")


def test_the_staff_of_a_gauntlet_are_told_why_they_have_no_points(croupier, league):
    bots, games = {"staff": "baseline", "a": "random"}, [{"id": "pig"}, {"id": "liars-dice"}]
    croupier("league", "run", league(bots, games, against=["staff"]))
    *_, row = sheet(croupier)
    assert (row["ruleset"], row["bot"], row["matches"]) == ("overall", "staff", "")
    assert row["note"] == "the staff get no points"
