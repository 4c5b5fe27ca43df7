import re
import sqlite3
import string
from contextlib import closing

import pytest


def section(text, heading):
    [lines] = [part.splitlines() for part in text.split("\n\n") if part.startswith(heading)]
    return [re.split(r"\s\s+", line.strip()) for line in lines[1:]]


def test_the_text_says_what_the_json_does(croupier, league, write):
    write("ada.py", "def choose(turn): return turn.legal[-1]")
    write("broken.py", "import nowhere")
    bots = {"ada": "ada.py", "base": "baseline", "random": "random", "broken": "broken.py"}
    games = [{"id": "pig", "options": {"goal": 30}}, {"id": "drop-dead"}]
    result = croupier.json("league", "run", league(bots, games, meetings=20))
    text, pig = croupier("league", "standings", "league.db").stdout, result["games"][0]

    for line, row in zip(section(text, "pig")[1:], pig["standings"], strict=False):
        best, worst = row["rank_range"]
        ranks = f"{best}-{worst}" if best < worst else str(best)
        assert line[:5] == [str(row["rank"]), ranks, row["bot"], "40", f"{row['win_share']:.1%}"]
    first = section(text.partition("drop-dead")[0], "Head to head")[1]
    assert first[2:] == ["-", *(f"{share:.0%}" for share in pig["head_to_head"]["share"][0][1:])]
    assert text.count("no decisions, so") == 1
    assert text.index("no decisions, so") > text.index("drop-dead")
    assert section(text, "Overall")[1][3] == f"{result['overall']['standings'][0]['points']:.1%}"
    assert result["overall"]["method"] in text.replace("\n", " ")
    [_, ada] = section(text, "Thinking time")
    assert ada[:2] == ["ada", f"{result['thinking']['ada']['decisions']:,}"]
    assert section(text, "Left out")[1] == ["broken", result["absent"][0]["reason"]]


def test_a_large_league_shows_every_pair_only_when_asked(croupier, league):
    file = league(dict.fromkeys(string.ascii_lowercase[:14], "random"), meetings=2)
    assert "add --head-to-head" in croupier("league", "run", file).stdout
    text = croupier("league", "standings", "league.db", "--head-to-head").stdout
    assert text.partition("Head to head")[2].count("%") == 14 * 13


def test_a_gauntlet_and_a_changed_limit_are_told(croupier, league):
    bots = {"ada": "random", "staff": "baseline"}
    croupier("league", "run", league(bots, against="staff"))
    text = croupier("league", "run", league(bots, against="staff", move_seconds=2)).stdout
    assert "A gauntlet against staff." in text
    assert "After match 4, move_seconds changed from 20.0 to 2.0." in text


@pytest.mark.parametrize("kept", [0, 1])
@pytest.mark.slow
def test_one_match_or_none_gives_finite_figures_or_a_label(croupier, league, kept):
    games = [{"id": "pig"}, {"id": "liars-dice"}]
    croupier("league", "run", league(dict.fromkeys("abc", "random"), games))
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute("DELETE FROM matches WHERE id > ?", [kept])
    for form in ([], ["--csv"]):
        text = croupier("league", "standings", "league.db", "--without-luck", *form).stdout
        assert not re.search(r"\b(nan|inf|None)\b", text)
        assert text.count("no rated matches") == 6 - 2 * kept
        assert text.count("never won") == text.count("never lost") == kept


def test_a_game_for_one_shows_no_wins_or_ratings(croupier, league):
    file = league({"a": "random", "b": "random"}, [{"id": "drop-dead", "seats": 1}])
    headings, *rows = section(croupier("league", "run", file).stdout, "drop-dead")[:3]
    assert headings == ["#", "ranks", "bot", "matches", "score", "95%", "faults"]
    assert [len(row) for row in rows] == [7, 7]
