"""The organiser's pages are true."""

import math
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from croupier_tournament import read_standings
from croupier_tournament.league.file import BotSection, GameSection, LeagueKeys
from croupier_tournament.standings.ratings import ELO
from croupier_tournament.standings.upsets import upset_chance


def keys_in(document, but):
    if isinstance(document, dict):
        below = [value for key, value in document.items() if key not in but]
        return set(document).union(*(keys_in(value, but) for value in below))
    items = document if isinstance(document, list) else []
    return set().union(*(keys_in(item, but) for item in items))


def missing(words, page):
    return sorted(word for word in words if f"`{word}`" not in page.read_text())


@pytest.mark.slow
def test_the_guide_goes_from_submissions_to_checked_dice(follow_docs, croupier, root):
    output = follow_docs("docs/leagues.md")
    [published] = re.findall(r"playing league='Autumn league'.* secret_hash=(\w+)", output)
    assert (
        f"600 matches checked, 0 failed.\nDice checked against the secret with hash {published}"
        in output
    )
    assert (
        Path("handback/bo/standings.csv").read_text().splitlines()[1]
        in Path("autumn.csv").read_text()
    )
    keys = keys_in(croupier.json("league", "plan", "autumn.toml"), but={"options"})
    standings = croupier.json("league", "standings", "autumn.db", "--without-luck")
    keys |= keys_in(standings, but={"options", "thinking"})
    assert missing(keys, root / "docs/leagues.md") == []


def test_the_guide_has_every_key_of_the_file(root):
    keys = {key for model in (LeagueKeys, GameSection, BotSection) for key in model.model_fields}
    assert missing(keys - {"game", "bot"}, root / "docs/leagues.md") == []


def test_every_column_is_documented_and_the_queries_match_the_standings(
    croupier, league, write, root
):
    page = root / "docs/database.md"
    write("bad.py", "def choose(turn): return 'fold'")
    bots = dict.fromkeys("abc", "random") | {"bad": {"use": "bad.py", "trusted": True}}
    file = league(bots, [{"id": "pig", "seats": 3}], meetings=30, step_limit=9)
    rows = {
        row["bot"]: row for row in croupier.json("league", "run", file)["games"][0]["standings"]
    }
    shares, faults = re.findall(r"```sql\n(.*?)```", page.read_text(), re.DOTALL)[:2]
    with closing(sqlite3.connect("league.db")) as db:
        names = db.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        ).fetchall()
        assert missing({name for pair in names for name in pair}, page) == []
        assert {bot: share for _, bot, share in db.execute(shares)} == pytest.approx(
            {bot: row["win_share"] for bot, row in rows.items()}
        )
        assert {cause: n for _, cause, n in db.execute(faults)} == rows["bad"]["faults_by_cause"]


@pytest.mark.slow
def test_the_guide_to_seasons_goes_from_a_download_to_marks(follow_docs, write, root, require):
    require("bwrap")
    page = (root / "docs/seasons.md").read_text()
    write("roster.csv", re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    with zipfile.ZipFile("week-1.zip", "w") as download:
        hold_at_20 = "def choose(turn): return 'hold' if turn.view.turn_total > 19 else 'roll'"
        download.writestr("studenta_007_1_bot-1.py", hold_at_20)

    output = follow_docs("docs/seasons.md")

    assert "Blue: accepted as version 1\nNothing was found for Red." in output
    assert "200 matches checked, 0 failed." in output
    assert "007,Student A,Blue,1," in Path("final/marks.csv").read_text("utf-8-sig")


def test_the_guide_to_finals_goes_from_a_qualifier_to_a_presentation(
    follow_docs, start_server, root
):
    assert re.search(r"picks the weaker bot about \d+ times in 100", follow_docs("docs/finals.md"))
    page = (root / "docs/finals.md").read_text()
    [command] = re.findall(r"\$ croupier (.*)", page)
    url = start_server(*command.split(), "--port", 0, ready="\n").printed.split()[1]
    with build_opener(ProxyHandler({})).open(url) as response:
        assert b"data-programme" in response.read()
    [game] = read_standings("final.db")["games"]
    assert missing({*game["series"][0], *game["format"]}, root / "docs/finals.md") == []
    lengths, chances = (
        re.findall(r"\d+", row) for row in re.findall(r"(?m)^\| (?:`best_of`|The weaker).*", page)
    )
    gap = ELO * math.log(0.6 / 0.4)
    assert [f"{100 * upset_chance([gap, 0], int(n), 'wins'):.0f}" for n in lengths] == chances


def test_the_guide_to_formats_writes_one_that_runs_and_verifies(follow_docs):
    assert "9 matches checked, 0 failed." in follow_docs("docs/formats.md")
