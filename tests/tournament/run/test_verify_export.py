import json
import os
from pathlib import Path

import pytest

from croupier.system import usable_cores
from croupier_tournament.run import verify_export

MANIFEST = ("--manifest", "manifest.json")

# A worker has its own copy of the plugin, so the files in `pids` show which processes played.
TELLTALE = (
    "def points(self, faces):",
    "    import os; open(f'pids/{os.getpid()}', 'w').close()",
    "    return sum(faces)",
)


@pytest.fixture
def lines(croupier, league, pig_rule, monkeypatch):
    """Export a league of 120 matches with its manifest, and make each batch a few lines long."""
    monkeypatch.setattr(verify_export, "_BATCH_CHARACTERS", 3000)
    Path("pids").mkdir()
    bots = {"ada": "random", "bob": "random", "cy": "baseline"}
    games = [{"id": "pig", "rules": ["telltale"], "options": {"goal": 20}}, {"id": "liars-dice"}]
    keys = {"meetings": 20, "repeat_deals": True, "plugins": [pig_rule("telltale", *TELLTALE)]}
    croupier("league", "run", league(bots, games, **keys), "--workers", 1)
    croupier("league", "close", "league.db")
    export = croupier("replay", "export", "league.db", *MANIFEST).stdout
    Path("export.jsonl").write_text(export)
    return [json.loads(line) for line in export.splitlines()]


@pytest.fixture
def verify(croupier):
    """Verify export.jsonl, and return what was printed and whether any worker played a match."""

    def verify(*options, code=0):
        for file in Path("pids").iterdir():
            file.unlink()
        arguments = ("replay", "verify", "export.jsonl", "--plugin", "telltale.py", *options)
        done = croupier(*arguments, code=code)
        pids = {int(file.name) for file in Path("pids").iterdir()}
        return done.stdout + done.stderr, bool(pids - {os.getpid()})

    return verify


@pytest.fixture
def both_ways(verify):
    def both_ways(*options, code=0):
        alone, _ = verify(*options, "--workers", 1, code=code)
        assert verify(*options, "--workers", 2, code=code) == (alone, True)
        return alone

    return both_ways


def save(lines, ending=b""):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\n" for line in lines)
    Path("export.jsonl").write_bytes(text.encode() + ending)


@pytest.mark.parametrize("options", [(), MANIFEST])
def test_workers_pass_a_good_export(lines, both_ways, options):
    report = json.loads(both_ways(*options, "--json"))
    assert (report["checked"], report["dice_checked"], report["failed"]) == (120, 120, 0)


@pytest.mark.parametrize("options", [(), MANIFEST])
def test_workers_find_the_same_failures_in_the_same_order(lines, both_ways, options):
    del lines[0]["secret"]
    lines[10]["places"] = [1, 1]
    lines[20]["deal"] += 1
    lines[30]["secret"] = "0" * 32
    lines[40] |= {"game": "unknown", "deal": 999}  # The deal fails before the game is looked up.
    del lines[50]["secret"]  # Only an earlier line's secret can show that these dice are wrong.
    lines[50]["steps"], lines[50]["places"] = lines[52]["steps"], lines[52]["places"]
    save([*lines[:100], "", lines[5], *lines[100:110], *lines[111:]])
    failures = json.loads(both_ways(*options, "--json", code=1))["failures"]
    found = [(each["match"], each.get("line")) for each in failures]
    assert {(1, 1), (11, 11), (21, 21), (31, 31), (41, 41), (51, 51), (6, 102)} <= set(found)
    assert ((111, None) in found) == bool(options)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({}, "export.jsonl is not text"),
        ({100: "{", 104: "[]"}, "line 101: not JSON"),
        ({99: '{"game":"chess","players":2,"steps":[],"places":[]}', 100: "{"}, "line 100: "),
    ],
)
def test_workers_report_the_first_error_in_the_file(lines, both_ways, changes, complaint):
    save([changes.get(at, line) for at, line in enumerate(lines)], ending=b" " * 9000 + b"\xff")
    assert complaint in both_ways(code=2)


def test_workers_start_only_where_they_help(lines, verify, monkeypatch):
    assert verify()[1] == (usable_cores() > 1)
    assert not verify(7, "--workers", 2)[1]
    monkeypatch.setattr(verify_export, "_BATCH_CHARACTERS", 50_000)
    assert not verify()[1]
    monkeypatch.setattr(verify_export, "_BATCH_CHARACTERS", 1_000_000)
    assert not verify("--workers", 2)[1]


def test_a_worker_that_dies_is_reported(lines, verify, pig_rule):
    pig_rule("telltale", "def points(self, faces): import os; os._exit(1)")
    assert "a worker died; try again with --workers 1" in verify("--workers", 2, code=2)[0]
