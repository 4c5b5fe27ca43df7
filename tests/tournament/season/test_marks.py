import csv
import io
from pathlib import Path

import pytest

from croupier_tournament.league.file import MarkSection
from croupier_tournament.season.marks import marks_csv
from croupier_tournament.season.roster import Member, RosterTeam
from croupier_tournament.standings.ratings import wilson_interval
from croupier_tournament.store.queries import Store

TEAMS = [
    RosterTeam("blue", (Member("007", "=Student É"), Member("8", "Student B")), (), None),
    RosterTeam("red", (), (), None),
]
BOTS = {"blue": "hold-at", "easy": "hold-at:limit=2", "hard": "baseline"}
PIG = {"id": "pig", "options": {"goal": 50}}


def mark(against, win_share, points=1, game=None):
    return MarkSection(against=against, win_share=win_share, points=points, game=game)


def marked(*marks):
    with Store.reading(Path("league.db")) as store:
        content = marks_csv(TEAMS, marks, store, {"blue": 3}, {"red": "It handed in nothing."})
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def share(row, rival):
    return [float(row[f"win_share{end} vs {rival}"]) for end in ("", "_low", "_high")]


def share_in(replays, rival):
    met = [each for each in replays if {"blue", rival} <= set(each["bots"])]
    won = [each for each in met if each["places"][each["bots"].index("blue")] == 1]
    return sum(1 / each["places"].count(1) for each in won) / len(met)


def test_each_member_gets_the_teams_points_and_a_close_result_is_flagged(croupier, league):
    final = croupier.json("league", "run", league(BOTS, [PIG], meetings=100))
    [standing] = [row for row in final["games"][0]["standings"] if row["bot"] == "blue"]
    replays = croupier.exported()
    easy, hard = share_in(replays, "easy"), share_in(replays, "hard")
    first, second, red = marked(
        mark("easy", 0.5, 5), mark("hard", hard, 2.5), mark("hard", hard + 0.01), mark("hard", 0.9)
    )
    assert (first["id"], first["name"], first["version"]) == ("007", "'=Student É", "3")
    assert second == first | {"id": "8", "name": "Student B"}
    assert int(first["rank"]) == standing["rank"]
    assert float(first["rating"]) == pytest.approx(standing["rating"])
    assert share(first, "easy") == pytest.approx([easy, *wilson_interval(easy * 100, 100)], 1e-5)
    points = [column for column in first if column.startswith("points for")]
    assert [first[column] for column in (*points, "total", "note")] == [
        *("5", "2.5", "0", "0", "7.5", "")
    ]
    assert first["too_close"] == f"{hard:.0%} vs hard, {hard + 0.01:.0%} vs hard"
    filled = {column: cell for column, cell in red.items() if cell}
    zeros = dict.fromkeys([*points, "total"], "0")
    assert filled == {"team": "red", "note": "It handed in nothing."} | zeros


def test_the_interval_counts_a_repeated_deal_once_as_the_standings_do(croupier, league):
    bots = {"blue": "hold-at", "hard": "baseline"}
    final = croupier.json("league", "run", league(bots, [PIG], meetings=60, repeat_deals=True))
    [standing] = [row for row in final["games"][0]["standings"] if row["bot"] == "blue"]
    value, *interval = share(marked(mark("hard", 0.5))[0], "hard")
    assert interval == pytest.approx(standing["win_share_interval"], 1e-5)
    assert interval != pytest.approx(wilson_interval(value * 60, 60), 1e-3)


def test_a_mark_covers_its_game_or_else_the_mean_of_all(croupier, league):
    bots = dict.fromkeys(["blue", "easy", "other"], "random") | {"hard": "baseline"}
    games = [PIG | {"seats": 3}, {"id": "liars-dice", "seats": 2}]
    final = croupier.json("league", "run", league(bots, games, meetings=12))
    replays = croupier.exported()
    shares = [share_in([r for r in replays if len(r["bots"]) == n], "easy") for n in (3, 2)]
    row = marked(mark("easy", 0.5), mark("easy", 0.5, game="pig"), mark("gone", 0.5, 10))[0]
    (mean, low, high), (pig, pig_low, pig_high) = share(row, "easy"), share(row, "easy in pig")
    assert (mean, pig) == pytest.approx((sum(shares) / 2, shares[0]), 1e-5)
    assert low < mean < high < low + pig_high - pig_low
    [overall] = [each for each in final["overall"]["standings"] if each["bot"] == "blue"]
    assert int(row["rank"]) == overall["rank"]
    assert len([row[key] for key in row if key.startswith("rating in ") and row[key]]) == 2
    assert (row["points for 50% vs gone"], row["note"]) == ("0", "never met gone")
