"""What a release has promised: the public surface stays, and stored leagues still open."""

import json
import pickle
import re
import shutil
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import croupier as api
from croupier_tournament import read_replays


def test_the_public_surface_is_as_recorded(root):
    check = [sys.executable, root / "scripts/surface.py", "--check"]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def words_by_section(page):
    blocks = re.findall(r"## (.*)\n\n```text\n((?s:.*?))```", page.read_text())
    return {title: Counter(re.findall(r"[\w-]+", text)) for title, text in blocks}


@pytest.mark.parametrize("release", ["format-1", "format-4"])
def test_no_name_of_a_released_surface_has_gone(root, data, release):
    now, then = map(words_by_section, (root / "docs/surface.md", data / release / "surface.md"))
    assert len(then) == 10
    assert {title: lost for title in then if (lost := then[title] - now[title])} == {}


def holds(now, then):
    """Tell whether a document still says all that it did. It may have gained keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, abs=1e-4) if isinstance(then, float) else then)


def test_a_league_of_format_1_opens_whole_and_verifies(croupier, data):
    """It has every game, house rules, a plugin, repeated deals, faults and a changed bot."""
    shutil.copytree(data / "format-1", ".", dirs_exist_ok=True)
    report = croupier.json("replay", "verify", "league.db", "--plugin", "doubles.py")
    assert (report["checked"], report["dice_checked"], report["failed"]) == (114, 114, 0)
    then = json.loads((data / "format-1/standings.json").read_text())
    assert holds(croupier.json("league", "standings", "league.db"), then)
    assert len(croupier.exported()) == 114
    site = croupier.json("report", "league.db", "--out", "site", "--plugin", "doubles.py")
    pages = [page.read_text("utf-8") for page in Path("site").glob("match-*.html")]
    assert len(pages) == site["replays"] > 0
    assert not any("raw steps" in page for page in pages)


def test_a_league_of_format_1_carries_on_with_the_same_bots(croupier, data):
    """Each kind of bot must keep its fingerprint, or its stored matches would stop counting."""
    shutil.copytree(data / "format-1-submissions", ".", dirs_exist_ok=True)
    league = croupier.json("league", "run", "league.toml")
    assert (league["played"], league["matches"], league["absent"]) == (0, 20, [])


@pytest.mark.parametrize("workers", [1, 2])
def test_a_league_of_format_1_keeps_its_unlimited_eights(croupier_process, data, workers):
    """Its `baseline` has learned to deny the patron since, and so plays its matches again."""
    shutil.copytree(data / "format-1-spice", ".", dirs_exist_ok=True)
    stored = croupier_process.json("league", "standings", "league.db")["matches"]
    plan = croupier_process.json("league", "plan", "league.toml")
    league = croupier_process.json("league", "run", "league.toml", "--workers", workers)
    assert 0 < plan["matches"] == league["played"] < league["matches"] == stored
    assert "eights" not in league["games"][0]["options"]
    Path("all.jsonl").write_text(croupier_process("replay", "export", "league.db").stdout, "utf-8")
    for file in ("league.db", "all.jsonl"):
        report = croupier_process.json("replay", "verify", file)
        assert (report["checked"], report["failed"]) == (stored + league["played"], 0)


def test_a_league_of_format_1_cannot_be_given_boxes_for_its_eights(croupier, data):
    shutil.copytree(data / "format-1-spice", ".", dirs_exist_ok=True)
    file = Path("league.toml")
    file.write_text(file.read_text().replace("seats = 3", "seats = 3\noptions = { eights = 4 }"))
    assert "no longer does" in croupier.refusal("league", "run", file)
    league = croupier.json("league", "run", file, "--db", "new.db")
    assert league["games"][0]["options"]["eights"] == 4


@pytest.mark.parametrize(("format", "matches"), [(2, 120), (3, 32), (4, 96)])
def test_a_database_of_each_later_format_opens_whole_and_carries_on(
    croupier, data, format, matches
):
    """Format 2 is a league with a suspension. The others are seasons.

    Those have versions and a withdrawal, and format 4 has a game for score, partnerships and notes.
    """
    shutil.copytree(data / f"format-{format}", ".", dirs_exist_ok=True)
    with closing(sqlite3.connect("league.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (format,)
    plugins = ["--plugin", "whist.py"] if format == 4 else []
    for _ in ("as it was stored", "after a run, which migrates it"):
        report = croupier.json("replay", "verify", "league.db", *plugins)
        assert (report["checked"], report["dice_checked"], report["failed"]) == (
            matches,
            matches,
            0,
        )
        then = json.loads(Path("standings.json").read_text())
        assert holds(croupier.json("league", "standings", "league.db")["games"], then["games"])
        if format > 2:
            teams = croupier.json("season", "history", "league.db")["teams"]
            was = json.loads(Path("history.json").read_text())["teams"]
            assert [team["versions"] for team in teams] == [team["versions"] for team in was]
        assert croupier.json("league", "run", "league.toml")["played"] == 0
    assert any(replay.notes for replay in read_replays("league.db")) == (format == 4)


def test_a_knockout_a_manifest_and_values_of_format_4_still_work(croupier, data):
    shutil.copytree(data / "format-4", ".", dirs_exist_ok=True)
    then = json.loads(Path("knockout.json").read_text())
    assert holds(croupier.json("league", "standings", "knockout.db"), then)
    croupier("replay", "verify", "knockout.db", "--manifest", "manifest.json")
    assert croupier.json("league", "run", "knockout.toml")["played"] == 0
    duel = ["duel", "pig", "baseline", "baseline", "--set", "goal=10", "--field", "baseline"]
    saving = croupier.json(*duel, "--values", "values.json", "--seed", 1)["luck_saving"]
    assert saving == pytest.approx(7.07, abs=0.01)


def test_what_the_first_release_pickled_still_loads(data):
    loaded = pickle.loads((data / "format-1/objects.pickle").read_bytes())
    [(action, weight)] = loaded["policy"].items()
    assert (type(action), action.args, weight) == (api.Action, (3, 4), 0.25)
    replay, outcome = loaded["replay"], loaded["outcome"]
    assert (type(replay), replay.game, replay.faults[0].cause) == (api.Replay, "pig", "crash")
    assert (type(outcome), outcome.ruleset.game, outcome.view.points) == (
        api.Outcome,
        "pig",
        [3, 0],
    )
    assert [step.faces or step.action for step in outcome.history] == [(4, 3), "hold"]
    assert loaded["result"] == api.Result.by_score([1, 5])
    assert loaded["part"] == api.Dice("Last roll", (4, 3))
