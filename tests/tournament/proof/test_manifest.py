import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from croupier_tournament.proof.manifest import write_manifest
from croupier_tournament.store.queries import Store

BOTS = {"ada": "random", "bo": "baseline", "cy": "hold-at:limit=10"}
EXPORT = ("replay", "export", "league.db", "--manifest")


def manifest():
    return Path("manifest.json").read_bytes()


def test_its_hash_is_the_files_and_never_changes_for_a_released_database(data):
    shutil.copy(data / "format-1/league.db", ".")
    with Store.reading(Path("league.db")) as store:
        hash = write_manifest(store, Path("manifest.json"))
    assert hash == hashlib.sha256(manifest()).hexdigest()
    assert hash == "84a9acfd1f0c1f343746a2c9589d08b1f06b37d8645befc14e5c2551fec00897"


def test_it_binds_the_league_and_holds_nothing_private(croupier, eventful, publish, tmp_path):
    lines = publish()
    assert lines == croupier.exported()
    document = json.loads(manifest())
    with closing(sqlite3.connect("league.db")) as db:
        stored = sorted(db.execute("SELECT name, fingerprint FROM bots"))
    assert [(bot["name"], bot["fingerprint"]) for bot in document["bots"]] == stored
    assert [(n, [stored[bot][0] for bot in seats]) for n, seats, _ in document["matches"]] == (
        [(line["match"], line["bots"]) for line in lines]
    )
    assert document["secret_hash"] == lines[0]["secret_hash"]
    secret = croupier.json("league", "close", "league.db")["secret"]
    for private in ("private-answer", "private-error"):
        assert private in json.dumps(lines)
    publish()
    assert json.loads(manifest()) == document
    for private in ("private-", ".py", str(tmp_path), secret):
        assert private.encode() not in manifest()


def test_the_order_of_the_bots_in_the_file_does_not_change_it(croupier, league, publish):
    croupier("league", "run", league(BOTS))
    publish()
    first = manifest()
    Path("league.db").unlink()
    croupier("league", "run", league(dict(reversed(BOTS.items()))))
    publish()
    assert manifest() == first


def test_a_matchs_hash_follows_the_recipe_in_the_docs(croupier, league, publish):
    croupier("league", "run", league(BOTS, [{"id": "liars-dice", "options": {"dice": 1}}]))
    line = publish()[0]
    document = json.loads(manifest())
    actions, steps = document["rulesets"][0]["actions"], []
    for step in line["steps"]:
        if "roll" in step:
            steps += [2 * step["seat"], len(step["roll"]), *step["roll"]]
        else:
            steps += [2 * step["seat"] + 1, actions.index(step["action"]), step["choices"]]
    encoded = bytes([8, line["deal"], 18, len(steps), *steps, 26, 4, 10, 2, *line["places"]])
    assert document["matches"][0][2] == hashlib.sha256(encoded).hexdigest()


def test_it_replaces_only_a_manifest(croupier, league, write):
    croupier("league", "run", league(BOTS))
    write("notes.txt", "mine")
    before = {path: path.read_bytes() for path in Path().glob("*.*") if path.is_file()}
    for name in ("notes.txt", "league.db", "."):
        assert "is not a manifest; name a new file" in croupier.refusal(*EXPORT, name)
    assert "no such file" in croupier.refusal(*EXPORT, "nowhere/manifest.json")
    assert {path: path.read_bytes() for path in Path().glob("*.*") if path.is_file()} == before
    for _ in range(2):
        logged = croupier(*EXPORT, "manifest.json").stderr
        assert hashlib.sha256(manifest()).hexdigest() in logged


def test_single_matches_have_none(croupier):
    croupier("play", "pig", "random", "random", "--db", "league.db")
    assert "holds no league" in croupier.refusal(*EXPORT, "manifest.json")
    assert list(Path().glob("manifest*")) == []


@pytest.mark.parametrize("change", ["replay = x'ff'", "replay = 7", "id = 999"])
def test_a_damaged_match_is_reported(croupier, league, change):
    croupier("league", "run", league(BOTS))
    with closing(sqlite3.connect("league.db")) as db, db:
        db.execute(f"UPDATE matches SET {change} WHERE id = 4")
    assert "restore it from a copy" in croupier.refusal(*EXPORT, "manifest.json")
    assert list(Path().glob("manifest*")) == []


def test_only_a_report_with_names_shows_its_hash(croupier, league, publish):
    croupier("league", "run", league(BOTS))
    publish()
    hash = hashlib.sha256(manifest()).hexdigest().encode()
    croupier("report", "league.db", "--out", "site")
    assert hash in Path("site/index.html").read_bytes()
    croupier("report", "league.db", "--out", "site", "--anonymous")
    assert not any(hash in file.read_bytes() for file in Path("site").iterdir())
