import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

BOTS = {"ada": "random", "bo": "baseline", "cy": "hold-at:limit=10"}


@pytest.fixture
def verify(croupier):
    def verify(file, *more, code=0):
        return croupier.json(
            "replay", "verify", file, *more, "--manifest", "manifest.json", code=code
        )

    return verify


@pytest.fixture
def failures(verify, save):
    """Verify lines that must fail, and return the reasons by match."""

    def failures(lines, *more):
        return {f["match"]: f["reason"] for f in verify(save(lines), *more, code=1)["failures"]}

    return failures


def handed_back(bot):
    return list(map(json.loads, Path("back", bot, "replays.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("sample", ["format-1", "format-1-suspensions"])
def test_a_released_database_and_its_export_agree_with_its_manifest(data, publish, verify, sample):
    shutil.copy(data / sample / "league.db", ".")
    lines = publish()
    hash = hashlib.sha256(Path("manifest.json").read_bytes()).hexdigest()
    findings = {"matches": len(lines), "missing": 0, "handback": None, "names_hidden": 0}
    for file in ("league.jsonl", "league.db"):
        report = verify(file, "--plugin", data / "format-1/doubles.py")
        assert (report["checked"], report["manifest"]) == (len(lines), findings | {"hash": hash})


def test_deleted_matches_are_named(croupier, league, publish, failures, save):
    croupier("league", "run", league(BOTS))
    lines = publish()
    losses = [n for n in lines if dict(zip(n["bots"], n["places"], strict=True)).get("bo") == 2]
    # Without the last of these, the export has exactly the matches of ada's handback.
    for deleted in (losses, lines[-1:], [line for line in lines if "ada" not in line["bots"]]):
        kept = [line for line in lines if line not in deleted]
        croupier("replay", "verify", save(kept))
        assert failures(kept) == {
            line["match"]: "it is in the manifest, but missing from this file" for line in deleted
        }


def test_any_change_to_a_match_fails_that_match(croupier, league, publish, failures):
    croupier("league", "run", league(BOTS))
    first, second, *rest = publish()
    other = {key: first[key] for key in ("steps", "places", "scores")}
    fault = {"seat": 0, "step": 0, "cause": "suspension"}
    for change, reason in [
        ({"bots": second["bots"][::-1]}, "the manifest seats"),
        ({"bots": [second["bots"][0], "rival"]}, "the manifest seats"),
        (other, "steps or its result differ"),
        ({"places": second["places"][::-1]}, "steps or its result differ"),
        ({"places": [-1, 2**70]}, "steps or its result differ"),
        ({"steps": [{"seat": 0, "action": "cheat", "choices": 2}]}, "steps or its result differ"),
        ({"steps": second["steps"][:1], "places": [], "void": "oops"}, "its result differ"),
        ({"faults": [fault]}, "steps or its result differ"),
        ({"deal": 1}, "steps or its result differ"),
        ({"options": {"goal": 29}}, "the ruleset pig (goal=30, seats=2)"),
        ({"game": "chess"}, "the ruleset pig"),
        ({"rotation": 1}, "`rotation`"),
        ({"league": "other"}, "its league or its secret"),
        ({"secret_hash": None}, "its league or its secret"),
        ({"handback": second["bots"][0]}, "`handback`"),
    ]:
        [(match, given)] = failures([first, second | change, *rest]).items()
        assert match == 2, change
        assert reason in given


def test_an_added_or_repeated_match_fails(croupier, league, publish, failures, verify, save):
    croupier("league", "run", league(BOTS))
    lines = publish()
    assert verify(save(reversed(lines)))["checked"] == 12
    assert failures([*lines, lines[2]]) == {3: "it is in this file more than once"}
    croupier("league", "run", league(BOTS, meetings=6))
    added = "it is not among the manifest's played matches"
    assert failures(croupier.exported()) == dict.fromkeys(range(13, 19), added)
    assert failures([*lines, lines[0] | {"match": None}]) == {13: added}
    assert [each["match"] for each in verify("league.db", code=1)["failures"]] == [*range(13, 19)]


def test_a_database_with_swapped_names_or_a_deleted_match_fails(croupier, league, publish, verify):
    croupier("league", "run", league(BOTS))
    publish()
    for change, match in [
        ("UPDATE bots SET name = iif(name = 'ada', 'bo', 'ada') WHERE name != 'cy'", None),
        ("DELETE FROM matches WHERE id = 5", 5),
    ]:
        with closing(sqlite3.connect("league.db")) as db, db:
            db.execute(change)
        assert [each["match"] for each in verify("league.db", code=1)["failures"]] == [match]


def test_one_match_can_be_checked_alone(croupier, league, publish, verify, save):
    croupier("league", "run", league(BOTS))
    first, second, *_ = publish()
    file = save([first, second | {"bots": ["x", "y"]}])
    assert verify(file, 1)["manifest"]["missing"] is None
    assert verify(file, 2, code=1)["failed"] == 1


def test_the_dice_are_unchecked_until_the_league_is_closed(croupier, league, publish, verify):
    croupier("league", "run", league(BOTS))
    publish()
    text = croupier("replay", "verify", "league.jsonl").stdout
    assert "Dice were not checked in 12 matches" in text
    assert "unchecked until the league is closed" in text
    assert verify("league.jsonl")["dice_unchecked"] == 12
    croupier("league", "close", "league.db")
    Path("closed.jsonl").write_text(croupier("replay", "export", "league.db").stdout)
    report = verify("closed.jsonl")
    assert (report["dice_checked"], report["dice_unchecked"]) == (12, 0)


def test_a_team_checks_its_handback(croupier, eventful, publish, verify, failures):
    croupier("league", "close", "league.db")
    lines = publish()
    assert verify("league.jsonl", *eventful)["void"] > 0
    croupier("league", "handback", "league.db", "--out", "back")
    own, played = handed_back("bo"), [line for line in lines if "bo" in line["bots"]]
    assert {fault["detail"] for line in own for fault in line.get("faults", [])} == {""}
    command = ("replay", "verify", "back/bo/replays.jsonl", "--manifest", "manifest.json")
    text = croupier(*command, *eventful).stdout
    assert f"`bo`. The manifest has {len(own)} matches to hand back to it: none missing." in text
    assert f"Not checked: {len(played) - len(own)} more of its matches" in text
    assert f"Not checked: the {len(lines) - len(played)} matches between other bots" in text

    assert list(failures(own[1:], *eventful)) == [own[0]["match"]]
    swapped = own[0] | {"bots": own[0]["bots"][::-1]}
    assert list(failures([swapped, *own[1:]], *eventful)) == [own[0]["match"]]
    foreign = next(line for line in lines if line not in played) | {"handback": "bo"}
    assert "not a match of `bo`" in failures([*own, foreign], *eventful)[foreign["match"]]


def test_an_anonymous_handback_binds_its_own_seat(croupier, league, publish, verify, failures):
    croupier("league", "run", league(BOTS, anonymous=True))
    publish()
    croupier("league", "handback", "league.db", "--out", "back")
    findings = verify("back/ada/replays.jsonl")["manifest"]
    assert (findings["handback"], findings["names_hidden"], findings["missing"]) == ("ada", 8, 0)
    first, *rest = handed_back("ada")
    assert list(failures([first | {"bots": first["bots"][::-1]}, *rest])) == [first["match"]]
